from typing import NamedTuple

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy

from annotator.core.stored import stored
from annotator.documents.models import Document
from annotator.kinds.marks import Detail, Pinned, Suggestion
from annotator.projects.models import Label, Layer, Member, Project
from segmenters.text.words import Span


class Share(NamedTuple):
    """How much of a round's work is one person's."""

    weight: float  # against the others' weights
    since: float  # when they joined, as a Unix time


class Round(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    name = models.CharField(max_length=200)
    layers = models.ManyToManyField(Layer, related_name="rounds")
    annotators_each = models.PositiveIntegerField(null=True)  # None for an imported round
    guidelines_version = models.PositiveIntegerField(null=True)
    selection = models.TextField(blank=True)  # how its documents were chosen, in words
    selection_wording = models.JSONField(null=True)  # for that in the reader's language
    seed = models.PositiveIntegerField(default=0)
    suggesters: dict[str, str] = stored(dict[str, str], default=dict)  # layer id: the model that suggests
    share_without_suggestions = models.FloatField(default=0)
    segmenter = models.CharField(max_length=200, blank=True)  # gives pins their sentences where gold has none
    double_share = models.FloatField(default=1)  # of the documents; the others get one annotator
    # Who takes part, by member id. None where only the sheets tell.
    shares: dict[int, Share] | None = stored(dict[int, Share], null=True)
    is_pool = models.BooleanField(default=False)  # people take documents one by one
    return_after_days = models.PositiveIntegerField(default=7)  # without a change, a pool's sheet goes back
    deadline = models.DateField(null=True)
    closed_at = models.DateTimeField(null=True)
    feedback_open = models.BooleanField(default=False)
    is_practice = models.BooleanField(default=False)  # on documents with gold, and with feedback at once
    pass_mark = models.FloatField(null=True)  # the agreement with gold that a practice round asks for
    checks_each = models.PositiveIntegerField(default=0)  # check documents for each person
    check_documents = models.ManyToManyField(Document, related_name="+")  # from which those are drawn
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_round_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_imported(self) -> bool:
        return self.annotators_each is None

    @property
    def is_overdue(self) -> bool:
        return self.deadline is not None and self.deadline < timezone.localdate()


class Pin(models.Model):
    """The sentences and the scope on which a round labels one document. Later corrections leave it alone."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="pins")
    document = models.ForeignKey(Document, models.CASCADE, related_name="pins")
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="pins")
    scope: list[Span] | None = stored(list[Span], null=True)  # None is everything
    boundaries: list[int] | None = stored(list[int], null=True)  # None where an import brought no sentences
    words_in_scope = models.PositiveIntegerField(null=True)  # None where there is no scope

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "document", "layer"], name="one_pin")]

    @property
    def pinned(self) -> Pinned:
        return Pinned(self.boundaries, self.scope)


class Suggestions(models.Model):
    """A model's sheet. It never changes, and is kept apart from people's marks."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="suggestions")
    document = models.ForeignKey(Document, models.CASCADE, related_name="suggestions")
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="suggestions")
    model = models.CharField(max_length=200)  # its name as people read it
    marks: list[Suggestion] = stored(list[Suggestion])
    doubts: list[Suggestion] = stored(list[Suggestion], default=list)  # rejected ones included

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "document", "layer"], name="one_suggestion")]


class Exclusion(models.Model):
    """The manager's word that one sheet, or all of a person's, does not count. Taking it back deletes it."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="exclusions")
    whole_person = models.BooleanField()
    reason = models.TextField()
    replaced: list[int] = stored(list[int], default=list)  # its sheets whose documents were dealt again
    withdrawn: list[int] = stored(list[int], default=list)  # those that were unfinished
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


class Sheet(models.Model):
    """One person's marks on one document in one layer and round. A later sheet has a higher id."""

    class State(models.TextChoices):
        WAITING = "waiting", gettext_lazy("Not begun")
        BEGUN = "begun", gettext_lazy("Begun")
        FINISHED = "finished", gettext_lazy("Finished")
        WITHDRAWN = (
            "withdrawn",
            gettext_lazy("Withdrawn"),
        )  # reassigned: the marks are kept and count for nothing

    round = models.ForeignKey(Round, models.CASCADE, related_name="sheets")
    document = models.ForeignKey(Document, models.CASCADE, related_name="sheets")
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="sheets")
    member = models.ForeignKey(Member, models.RESTRICT, related_name="sheets")
    pin = models.ForeignKey(Pin, models.RESTRICT, null=True, related_name="sheets")
    state = models.CharField(max_length=20, choices=State, default=State.WAITING)
    locked = models.BooleanField(default=False)  # finished for good
    revision = models.PositiveIntegerField(default=0)  # the number of its changes
    guidelines_version = models.PositiveIntegerField(null=True)
    alone = models.BooleanField(default=False)  # the round asked for one annotator on this document
    taken_at = models.DateTimeField(null=True)  # from a pool
    with_suggestions = models.BooleanField(default=False)  # how it was dealt
    suggested_by = models.CharField(
        max_length=200, blank=True
    )  # the model whose marks it really started from
    position = models.PositiveIntegerField(default=0)  # the offset of the last change
    corrections = models.PositiveIntegerField(default=0)  # of the text, since the sheet was dealt
    corrections_seen = models.PositiveIntegerField(default=0)  # when its owner last read it
    # The layer's highest label id when the sheet was finished. It says nothing about labels added later.
    newest_label = models.PositiveBigIntegerField(null=True)
    is_check = models.BooleanField(default=False)  # never to be shown to its owner
    exclusion = models.ForeignKey(Exclusion, models.SET_NULL, null=True, related_name="sheets")
    sent_back_with = models.TextField(blank=True)  # the manager's message
    opened_at = models.DateTimeField(null=True)  # when its owner first saw it
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["round", "document", "layer", "member"], name="one_sheet")
        ]

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def can_reopen(self) -> bool:
        return self.state == Sheet.State.FINISHED and not (self.locked or self.exclusion_id)

    @property
    def counts(self) -> bool:
        """`COUNTING`, for one sheet."""
        return not (self.is_check or self.exclusion_id or self.round.is_practice)

    @property
    def pinned(self) -> Pinned:
        return self.pin.pinned if self.pin else Pinned()


OPEN = (Sheet.State.WAITING, Sheet.State.BEGUN)
# The sheets that, once finished, count towards agreement and gold, and go into exports and releases.
COUNTING = models.Q(is_check=False, exclusion=None, round__is_practice=False)


class Admission(models.Model):
    """A person has reached a practice round's pass mark, or the manager has let them go on without."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="admissions")
    member = models.ForeignKey(Member, models.CASCADE, related_name="admissions")
    by_manager = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "member"], name="one_admission")]


class WorkTime(models.Model):
    """A person's active time on one sheet and day. It outlives the sheet, as people are paid by it."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="work_times")
    sheet = models.ForeignKey(Sheet, models.SET_NULL, null=True, related_name="work_times")
    day = models.DateField()
    seconds = models.FloatField(default=0)
    until = models.DateTimeField()  # the moment up to which the person's time is accounted for

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sheet", "day"], name="one_work_time")]


class Vacancy(models.Model):
    """The sheets of one document and layer that still wait in a round's pool. Its lock is the document's."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="vacancies", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="vacancies")
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="vacancies")
    pin = models.ForeignKey(Pin, models.CASCADE, null=True, related_name="vacancies")
    places = models.PositiveIntegerField()  # a row goes with its last place
    alone = models.BooleanField(default=False)
    with_suggestions = models.BooleanField(default=False)
    turn = models.PositiveIntegerField(default=0)  # the lowest is taken first

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "document", "layer"], name="one_vacancy")]


class Mark(models.Model):
    """A `Marked` of a sheet. A boundary has no label."""

    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="marks", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    label = models.ForeignKey(Label, models.RESTRICT, null=True, related_name="marks")
    detail: Detail | None = stored(Detail, null=True)

    class Meta:
        indexes = [models.Index(fields=["sheet", "end"], name="marks_by_place")]


class Note(models.Model):
    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="notes")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    wrong_split = models.BooleanField(default=False)
    answer = models.TextField(blank=True)  # of an expert or a manager

    class Meta:
        ordering = ["start", "id"]


class Change(models.Model):
    """A line of a sheet's history."""

    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="changes", db_index=False)
    member = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    key = models.CharField(max_length=64)  # chosen by the sender, so that a repeated request is recognised
    text = models.TextField()
    wording = models.JSONField(null=True)  # for the text in the reader's language
    start = models.PositiveIntegerField(null=True)
    end = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["sheet", "key"], name="one_change_a_key")]


class Notice(models.Model):
    """A line for one person, shown in the app and sent by mail."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="notices")
    # It tells of others' work on this document, so it waits while its reader is blind there.
    about = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")
    text = models.TextField()
    wording = models.JSONField(null=True)  # for the text in the reader's language
    path = models.CharField(max_length=500, blank=True)  # below the installation's address
    is_read = models.BooleanField(default=False)
    awaits_mail = models.BooleanField(default=False, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
