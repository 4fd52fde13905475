"""Ready-made layers, some with a section for the guidelines."""

from typing import NamedTuple

from django.db import transaction
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy

from annotator.config.assets import FIXTURES
from annotator.formats import scheme_json
from annotator.projects.layers import add_scheme
from annotator.projects.models import Member
from annotator.projects.services import save_guidelines


class Preset(NamedTuple):
    title: str | Promise
    description: str | Promise


# Each is there in German too, with "-de" after its name.
PRESETS = {
    "proportionality": Preset(
        gettext_lazy("Proportionality"),
        gettext_lazy(
            "Text parts, the steps of the test and their context, after Lüders and Stohlmann (2024)."
        ),
    ),
    "entities": Preset(
        gettext_lazy("Legal entities"),
        gettext_lazy("Statutes, cases, courts and people, which the shipped model can suggest at once."),
    ),
    "arguments": Preset(
        gettext_lazy("Argument structure"), gettext_lazy("Premises and conclusions, with links between them.")
    ),
}


@transaction.atomic
def add_preset(manager: Member, name: str) -> bool:
    """Returns whether the guidelines got a section. They do the first time that it adds a layer."""
    layers = manager.project.layers.count()
    add_scheme(manager, scheme_json.load(name))
    section = FIXTURES / "guidelines" / f"{name}.md"
    if layers == manager.project.layers.count() or not section.exists():
        return False
    latest = manager.project.guidelines.latest()
    parts = [latest.text.rstrip(), section.read_text("utf-8").rstrip()]
    if (
        latest.version == 1
    ):  # the rules for sentences, with which a project starts and which it may never need
        parts.reverse()
    save_guidelines(manager, "\n\n".join(parts), latest.version)
    return True
