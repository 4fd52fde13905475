import secrets

from django.contrib.auth.models import AbstractUser
from django.core.exceptions import PermissionDenied
from django.db import models
from django.db.models import Max, Q, prefetch_related_objects
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.core.errors import Conflict
from annotator.core.phrases import phrase, translate
from annotator.core.stored import stored
from annotator.kinds import kind_of
from annotator.kinds.definition import NO_QUESTION, LabelDefinition, LayerDefinition, Question
from annotator.kinds.protocol import Kind


class User(AbstractUser):
    """An account. A superuser administers the installation; staff may create projects."""

    @property
    def storage_key(self) -> str:
        """Names this account in a browser's storage. The id alone would recur in a later installation."""
        return f"{self.pk}-{int(self.date_joined.timestamp())}"


class Project(models.Model):
    name = models.CharField(max_length=200, unique=True)
    visible_meta: list[str] = stored(list[str], default=list)  # the keys of metadata that annotators see
    archived = models.BooleanField(default=False)  # put away: it can be read, and takes no changes
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def require_unarchived(self) -> None:
        if self.archived:
            raise Conflict(_("This project is archived and takes no changes."), "archived")


class Role(models.TextChoices):
    ANNOTATOR = "annotator", gettext_lazy("Annotator")
    EXPERT = "expert", gettext_lazy("Expert")
    MANAGER = "manager", gettext_lazy("Manager")


ROLE_PHRASES = {"annotator": phrase("annotator"), "expert": phrase("expert"), "manager": phrase("manager")}


class Member(models.Model):
    """A person in a project. Imported and simulated annotators have no login."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="memberships")
    name = models.CharField(max_length=200)
    pseudonym = models.CharField(max_length=200, blank=True)  # given with the person's first sheet
    is_annotator = models.BooleanField(default=False)
    is_expert = models.BooleanField(default=False)
    is_manager = models.BooleanField(default=False)
    guidelines_read = models.PositiveIntegerField(default=0)  # the last version that they confirmed

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_member_a_name"),
            models.UniqueConstraint(fields=["project", "user"], name="one_member_an_account"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def roles(self) -> list[Role]:
        return [role for role in Role if getattr(self, f"is_{role}")]

    @property
    def oversees(self) -> bool:
        return self.is_expert or self.is_manager

    def require(self, *roles: Role) -> None:
        if not set(roles) & set(self.roles):
            either = " {} ".format(_("or")).join(translate(ROLE_PHRASES[role].wording) for role in roles)
            raise PermissionDenied(_("This needs the role {role}.").format(role=either))


OVERSEERS = (Role.EXPERT, Role.MANAGER)


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Invitation(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    token = models.CharField(max_length=64, unique=True, default=new_token)
    role = models.CharField(max_length=20, choices=Role)
    expires_at = models.DateTimeField()
    places = models.PositiveIntegerField()  # how many more people can use it


class Guidelines(models.Model):
    """One version. It never changes once saved."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField()
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["version"]
        get_latest_by = "version"
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_text_a_version")]


class Layer(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="layers")
    name = models.CharField(max_length=200)  # as it stands in files
    former_names: list[str] = stored(list[str], default=list)  # under which files and models may know it
    title = models.CharField(max_length=200, blank=True)
    kind = models.CharField(max_length=20)  # one that a plug-in is `stored_as`
    scope = models.ForeignKey("Label", models.RESTRICT, null=True, blank=True, related_name="scoped_layers")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_layer_a_name")]

    def __str__(self) -> str:
        return _("Sentences") if self.plugin.built_in else self.title or self.name

    @property
    def plugin(self) -> Kind:
        return kind_of(self.kind)

    @property
    def kind_title(self) -> str:
        return str(self.plugin.stored_as[self.kind])

    @property
    def is_pinned(self) -> bool:
        """Whether a round fixes sentences or a scope for it."""
        return self.plugin.needs_sentences or self.scope_id is not None

    def newest_label(self) -> int:
        return self.labels.aggregate(newest=Max("pk"))["newest"] or 0

    def definition(self) -> LayerDefinition:
        """Its labels are read when first needed, so take a new one inside each lock."""
        return LayerDefinition(self.name, self.kind, self._label_definitions)

    def _label_definitions(self) -> list[LabelDefinition]:
        labels = list(Label.objects.filter(layer=self))
        prefetch_related_objects([label for label in labels if label.derived], "any_of")
        return [
            LabelDefinition(
                id=label.pk,
                name=label.name,
                title=str(label),
                role=label.role,
                parts=label.stands_for() if label.derived else frozenset(),
                former_names=label.former_names,
                definition=label.definition,
                parent=label.parent_id,
                position=label.position,
                question=label.question or NO_QUESTION,
            )
            for label in labels
        ]


class Label(models.Model):
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=200)  # as it stands in files
    former_names: list[str] = stored(list[str], default=list)  # under which files and models may know it
    title = models.CharField(max_length=200, blank=True)
    colour = models.CharField(max_length=7)
    key = models.CharField(max_length=1, blank=True)
    definition = models.TextField(blank=True)
    examples = models.TextField(blank=True)
    derived = models.BooleanField(default=False)
    role = models.CharField(max_length=20, blank=True)  # as in `LabelDefinition`
    any_of = models.ManyToManyField("self", symmetrical=False, blank=True, related_name="part_of")
    # In a coding form, fields and their options are labels.
    question: Question = stored(Question, null=True)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="options")
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["derived", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["layer", "role", "name"], condition=Q(parent=None), name="one_label_a_name"
            ),
            models.UniqueConstraint(fields=["parent", "name"], name="one_option_a_name"),
        ]

    def __str__(self) -> str:
        return self.title or self.name

    @property
    def role_tag(self) -> str:
        role = self.layer.plugin.label_roles.get(self.role)
        return str(role.tag) if role else ""

    def stands_for(self) -> frozenset[int]:
        """The ids of the stored labels behind this one."""
        return frozenset([part.pk for part in self.any_of.all()] if self.derived else [self.pk])


class Event(models.Model):
    """A line of the project's history. Sheets and gold keep finer histories of their own."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    member = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    text = models.TextField()
    wording = models.JSONField(null=True)  # for the text in the reader's language
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
