"""The sample project, in which one person can try every role."""

from itertools import count

from django.db import transaction
from django.utils.translation import get_language, gettext_noop
from django.utils.translation import gettext as _

from annotator.annotation.models import Sheet
from annotator.config.assets import FIXTURES
from annotator.curation.gold import sheets_changed
from annotator.exchange.imports.storing import import_records
from annotator.formats import scheme_json
from annotator.formats.reading import read_path
from annotator.learning.catalogue.entries import favourite
from annotator.learning.suggesting.services import request_suggestions
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Project, User
from annotator.projects.services import create_project, give_pseudonyms
from annotator.study.sample_finding import add_finding

YOUR_ROUND = gettext_noop("Your turn")  # in the file, a simulated annotator has finished these documents


@transaction.atomic
def create_sample(user: User) -> Project:
    taken = set(Project.objects.values_list("name", flat=True))
    title = _("Sample project")
    names = (title if n == 1 else f"{title} {n}" for n in count(1))
    project = create_project(user, next(name for name in names if name not in taken))
    member = project.members.get(user=user)
    records = read_path(FIXTURES / "sample.jsonl", warn=lambda message: None)
    preset = "proportionality-de" if get_language() == "de" else "proportionality"
    import_records(member, _("the sample"), records, scheme_json.load(preset))
    give_pseudonyms(project, [member])

    sentences = sentence_layer(project)
    yours = project.rounds.get(name=YOUR_ROUND)
    yours.name = _(YOUR_ROUND)
    yours.annotators_each, yours.guidelines_version = 2, 1
    yours.suggesters = {str(sentences.pk): favourite(sentences)}
    yours.save()
    for partner in list(yours.sheets.all()):
        shared = {"round": yours, "document": partner.document, "layer": partner.layer, "pin": partner.pin}
        Sheet.objects.create(
            **shared, member=member, guidelines_version=1, with_suggestions=partner.layer == sentences
        )
        sheets_changed(partner.document, partner.layer)
    request_suggestions(member, yours)
    add_finding(member)
    return project
