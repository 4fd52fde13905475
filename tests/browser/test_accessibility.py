"""axe-core finds no serious violation on any page, and the keyboard reaches every control."""

import pytest
from playwright.sync_api import expect

from annotator.study.sample import create_sample
from tests.app.test_permissions import API, WHO, World
from tests.browser.actions import press, ready, serious_violations
from tests.study import run_jobs

# Tab reaches every control, but for those in a text view, which has keys, and the shortcuts in a plot.
_OUT_OF_REACH = """() =>
  [...document.querySelectorAll("a, button, input, select, textarea, summary, [hx-get], [hx-post]")]
  .filter((one) => one.checkVisibility() && !one.disabled && one.tabIndex < 0)
  .filter((one) => !one.matches("form, .job, [hx-trigger]") && !one.closest(".workspace, svg"))
  .map((one) => one.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_text_views_pass_axe_while_in_use(study, page_of, scheme):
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
    for path in ["", "disputes/", f"agreement/?layer={steps.pk}", f"findings/{project.findings.get().pk}/"]:
        page.goto(f"/projects/{project.pk}/{path}")
        found[path] = serious_violations(page)
    assert {url: faults for url, faults in found.items() if faults} == {}


def pages_of(world):
    """Each page that the table of permissions knows, with someone who may open it."""
    for route, allowed in WHO.items():
        readers = allowed["read"] if isinstance(allowed, dict) else allowed
        who = next((one for one in ("manager", "expert", "owner", "administrator") if one in readers), None)
        if who and not route.startswith((API, "api/docs")):  # the API reference is Swagger's page
            url = world.address(route) + world.query
            response = world.clients[who].get(url)
            if response.status_code == 200 and not response.streaming and b"<html" in response.content:
                yield who, url


def test_every_page_passes_axe_in_light_and_dark(study, page_of, new_page, server):
    world, found = World(study), {}
    administrator = study.add("administrator")
    type(administrator.user).objects.filter(pk=administrator.user_id).update(is_superuser=True)
    people = {
        "manager": study.manager,
        "expert": study.expert,
        "owner": study.a,
        "administrator": administrator,
    }
    pages = {who: page_of(member) for who, member in people.items()} | {"anonymous": new_page(server.url)}
    for who, url in [*pages_of(world), ("anonymous", "/login/")]:
        page = pages[who]
        page.emulate_media(color_scheme="light")
        page.goto(url)
        if page.locator(".workspace").count():
            ready(page)
        expect(page.locator(".htmx-request")).to_have_count(0)  # what is loading is dimmed
        found[url] = serious_violations(page) + page.evaluate(_OUT_OF_REACH)
        page.emulate_media(color_scheme="dark")
        found[url] += page.evaluate(
            """async () => (await axe.run({ runOnly: ["color-contrast"] })).violations
              .flatMap((one) => one.nodes.map((node) => `dark: ${node.target}`))"""
        )
    assert len(found) > 70
    assert {url: faults for url, faults in found.items() if faults} == {}
