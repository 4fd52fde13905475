"""axe-core finds no serious violation, in light or dark."""

import pytest

from annotator.study.sample import create_sample
from tests.browser.actions import press, ready, serious_violations
from tests.study import run_jobs

PAGES = [
    "",
    "queue/",
    "documents/",
    "layers/",
    "people/",
    "rounds/new/",
    "disputes/",
    "search/?q=klage",
    "export/",
]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_text_views_and_the_main_pages_pass_axe(study, page_of, scheme):
    project = create_sample(study.manager.user)
    run_jobs()
    member, steps = project.members.get(user=study.manager.user), project.layers.get(name="steps")
    page, found = page_of(member, color_scheme=scheme), {}
    views = [f"/sheets/{sheet.pk}/" for sheet in member.sheets.all()]
    for gold in (
        layer.golds.filter(open_disputes__gt=0).first() for layer in (project.layers.first(), steps)
    ):
        views.append(f"/documents/{gold.document_id}/gold/{gold.layer_id}/")
    for url in views:
        press(ready(page, url), "ArrowDown", "Space", "1", "/", "e")
        found[url] = serious_violations(page)
    for path in [
        *PAGES,
        f"rounds/{project.rounds.last().pk}/",
        f"agreement/?layer={steps.pk}",
        "statistics/",
    ]:
        page.goto(f"/projects/{project.pk}/{path}")
        found[path] = serious_violations(page)
    assert {url: faults for url, faults in found.items() if faults} == {}
