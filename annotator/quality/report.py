"""A row for each person and layer, for a manager."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from typing import Any, NamedTuple

from django.db.models import Count, Q, Sum
from django.utils.translation import gettext as _

from annotator.agreement.output.tables import TITLES
from annotator.agreement.scores import personal_measure
from annotator.annotation.blindness import reveal
from annotator.annotation.exclusions import excluded_in
from annotator.annotation.models import Exclusion, Sheet, WorkTime
from annotator.core.phrases import phrase
from annotator.jobs.models import Job
from annotator.jobs.services import Attempt, enqueue
from annotator.projects.models import Layer, Member, Role
from annotator.quality import concerns
from annotator.quality.profiles import PROFILES, Profile, Standing

NO_PROFILE = Profile(Standing(0, None, None, None, None, None), 0, [], {}, [], 0, 0, [])


class Warned(NamedTuple):
    code: str
    title: str
    evidence: str


@dataclass
class Row:
    person: Member
    layer: Layer
    profile: Profile
    sheets: int  # finished ones, apart from practice
    excluded_sheets: int
    minutes: float | None
    exclusion: Exclusion | None  # of the whole person

    @property
    def warnings(self) -> list[Warned]:
        return [
            Warned(one.code, str(concerns.TITLES[one.code]), concerns.worded(one))
            for one in self.profile.concerns
        ]

    @property
    def course(self) -> list[tuple[int, int, Standing]]:
        """Each stretch with the numbers of its first and last sheet."""
        ends = accumulate(one.sheets for one in self.profile.course)
        return [(end - one.sheets + 1, end, one) for end, one in zip(ends, self.profile.course, strict=True)]

    @property
    def confusions(self) -> list[tuple[str, int]]:
        """With gold where there is any, and else with each other annotator."""
        agreement, definition, found = self.layer.plugin.agreement, self.layer.definition(), []
        if not (tables := {one.id: one for one in agreement.confusion_tables(definition)}):
            found = [(_("Marks missed"), self.profile.missed), (_("Marks too many"), self.profile.surplus)]
        for cell, times in self.profile.confusions:
            names = (
                {**tables[cell.table].categories, **tables[cell.table].besides}
                if cell.table in tables
                else {}
            )
            if cell.one in names and cell.other in names:  # unless a label has gone since
                field = f"{definition.labels[cell.table].title}: " if cell.table else ""
                found.append((f"{field}{names[cell.other]} ↔ {names[cell.one]}", times))
        return [one for one in found if one[1]]

    def plain(self) -> dict[str, Any]:
        """For the command."""
        overall = self.profile.overall
        return {
            "annotator": self.person.name,
            "layer": self.layer.name,
            "sheets": self.sheets,
            "check_sheets": self.profile.checks,
            "excluded_sheets": self.excluded_sheets,
            "excluded_because": self.exclusion and self.exclusion.reason,
            "active_minutes": self.minutes,
            "measure": personal_measure(self.layer),
            **{name: value for name, value in overall._asdict().items() if name != "sheets"},
            "course": [stretch._asdict() for stretch in self.profile.course],
            "confusions": [{"what": what, "times": times} for what, times in self.confusions],
            "warnings": [f"{one.title}. {one.evidence}" for one in self.warnings],
        }


@dataclass
class LayerReport:
    layer: Layer
    rows: list[Row]
    excluded: list[Any]  # phrases
    outdated_since: datetime | None = None
    job: Job | None = None

    @property
    def measure(self) -> Any:
        return TITLES[personal_measure(self.layer)]

    @property
    def has_checks(self) -> bool:
        return any(row.profile.checks for row in self.rows)

    @property
    def has_suggestions(self) -> bool:
        return any(row.profile.overall.changed is not None for row in self.rows)


def build(layer: Layer, profiles: dict[int, Profile], hidden: Collection[int]) -> LayerReport:
    finished = Q(state=Sheet.State.FINISHED, round__is_practice=False)
    sheets = layer.sheets.exclude(document__in=hidden).order_by().values_list("member")
    counted = sheets.annotate(done=Count("pk", filter=finished), out=Count("exclusion", filter=finished))
    counts = {person: rest for person, *rest in counted}
    times = WorkTime.objects.filter(sheet__layer=layer).exclude(sheet__document__in=hidden)
    minutes = dict(times.values_list("member").annotate(minutes=Sum("seconds") / 60))
    exclusions = {
        one.member_id: one for one in Exclusion.objects.filter(member__in=counts, whole_person=True)
    }
    rows = [
        Row(
            one,
            layer,
            profiles.get(one.pk, NO_PROFILE),
            done,
            out,
            minutes.get(one.pk),
            exclusions.get(one.pk),
        )
        for one in layer.project.members.filter(pk__in=counts)
        for done, out in [counts[one.pk]]
    ]
    return LayerReport(layer, rows, excluded_in(layer, hidden))


def annotated_layers(manager: Member) -> list[Layer]:
    manager.require(Role.MANAGER)
    return [layer for layer in manager.project.layers.all() if layer.sheets.exists()]


def reports_for(manager: Member, hidden: Collection[int]) -> Iterator[LayerReport]:
    for layer in annotated_layers(manager):
        found = PROFILES.find(layer, hidden)
        report = build(layer, found.content or {}, hidden)
        report.outdated_since = found.outdated_since
        if found.needs_job:
            title = phrase("Annotators in {layer}", layer=layer)
            report.job = enqueue(manager, title, profiles_job, layer_id=layer.pk)
        yield report


def profiles_job(attempt: Attempt, layer_id: int) -> None:
    PROFILES.renew(Layer.objects.get(pk=layer_id), reveal(attempt.member).hidden)
