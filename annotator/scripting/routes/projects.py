"""Projects, their people, layers and guidelines."""

import json
from typing import cast

from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.core.web.api import PageQuery, described, page_shape, paged, validated, whole
from annotator.formats import scheme_json
from annotator.projects import models, services
from annotator.projects.layers import add_scheme
from annotator.projects.models import Role, User
from annotator.scripting.routes.base import member


class Project(serializers.Serializer):
    id = whole(read_only=True)
    name = serializers.CharField(max_length=200)


class Projects(APIView):
    @described("projects_list", {200: page_shape(Project)}, query=PageQuery)
    def get(self, request: Request) -> Response:
        """The projects in which you hold a role."""
        memberships = cast(User, request.user).memberships.select_related("project").order_by("project")
        return paged(request, [one.project for one in memberships if one.roles], Project)

    @described("projects_create", {201: Project}, Project)
    def post(self, request: Request) -> Response:
        """For administrators and managers. You get every role in it."""
        made = services.create_project(cast(User, request.user), **validated(Project, request))
        return Response(Project(made).data, 201)


class Member(serializers.Serializer):
    id = whole(read_only=True)
    project = whole(source="project_id", read_only=True)
    name = serializers.CharField(read_only=True)
    pseudonym = serializers.CharField(read_only=True)
    roles = serializers.ListField(child=serializers.ChoiceField(Role.values), max_length=len(Role))


class Members(APIView):
    @described("members_list", {200: page_shape(Member)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For managers."""
        return paged(request, member(request, project_id, Role.MANAGER).project.members.all(), Member)


class MemberRoles(APIView):
    @described("members_set_roles", {200: Member}, Member)
    def put(self, request: Request, project_id: int, member_id: int) -> Response:
        """For managers. Someone without any role can no longer open the project."""
        manager = member(request, project_id, Role.MANAGER)
        person = get_object_or_404(manager.project.members, pk=member_id)
        services.set_roles(manager, person, **validated(Member, request))
        person.refresh_from_db()
        return Response(Member(person).data)


class Invitation(serializers.Serializer):
    id = whole(read_only=True)
    role = serializers.ChoiceField(Role.values)
    places = whole(min_value=1, max_value=1000, default=1)
    days = whole(min_value=1, max_value=90, default=7, write_only=True)
    token = serializers.CharField(read_only=True)
    path = serializers.SerializerMethodField(help_text="The page on which a person joins.")
    expires_at = serializers.DateTimeField(read_only=True)

    def get_path(self, invitation: models.Invitation) -> str:
        return reverse("join", args=[invitation.token])


class Invitations(APIView):
    @described("invitations_list", {200: page_shape(Invitation)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For managers: those that can still be used."""
        project = member(request, project_id, Role.MANAGER).project
        return paged(request, services.valid_invitations().filter(project=project), Invitation)

    @described("invitations_create", {201: Invitation}, Invitation)
    def post(self, request: Request, project_id: int) -> Response:
        """For managers."""
        made = services.invite(member(request, project_id, Role.MANAGER), **validated(Invitation, request))
        return Response(Invitation(made).data, 201)


class OneInvitation(APIView):
    @described("invitations_revoke", {204: None})
    def delete(self, request: Request, project_id: int, invitation_id: int) -> Response:
        """For managers."""
        manager = member(request, project_id, Role.MANAGER)
        services.revoke_invitation(manager, get_object_or_404(manager.project.invitations, pk=invitation_id))
        return Response(status=204)


class JoinInput(serializers.Serializer):
    token = serializers.CharField(max_length=64)


class Join(APIView):
    @described("invitations_accept", {200: Member}, JoinInput)
    def post(self, request: Request) -> Response:
        """Join a project with an invitation's token."""
        invitation = get_object_or_404(models.Invitation, **validated(JoinInput, request))
        return Response(Member(services.accept_invitation(invitation, cast(User, request.user))).data)


class Label(serializers.ModelSerializer):
    question = serializers.JSONField(
        allow_null=True,
        help_text="Of a field: [type, required, null or [field id, option id, true or false]]",
    )

    class Meta:
        model = models.Label
        fields = ["id", "name", "title", "definition", "any_of", "role", "question", "parent", "position"]


class Layer(serializers.ModelSerializer):
    labels = Label(many=True)
    kind = serializers.CharField(help_text="sentences, single, multi, spans or fields")

    class Meta:
        model = models.Layer
        fields = ["id", "name", "title", "kind", "scope", "labels"]


class SchemeInput(serializers.Serializer):
    version = whole(default=scheme_json.VERSION)
    layers = serializers.ListField(child=serializers.DictField(), help_text="As in a label scheme's file.")


class Layers(APIView):
    @described("layers_list", {200: page_shape(Layer)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """The sentence layer comes first. `scope` and `any_of` hold ids of labels."""
        return paged(
            request, member(request, project_id).project.layers.prefetch_related("labels__any_of"), Layer
        )

    @described("layers_add", {204: None}, SchemeInput)
    def post(self, request: Request, project_id: int) -> Response:
        """For managers: add the layers and labels of a scheme that the project lacks."""
        manager = member(request, project_id, Role.MANAGER)
        add_scheme(manager, scheme_json.read(json.dumps(validated(SchemeInput, request)).encode()))
        return Response(status=204)


class Guidelines(serializers.Serializer):
    version = whole(read_only=True)
    text = serializers.CharField(max_length=200_000)
    based_on = whole(write_only=True, help_text="The latest version that you have seen.")


class GuidelineVersions(APIView):
    @described("guidelines_list", {200: page_shape(Guidelines)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """Every version, the oldest first."""
        return paged(request, member(request, project_id).project.guidelines.all(), Guidelines)

    @described("guidelines_save", {201: Guidelines}, Guidelines)
    def post(self, request: Request, project_id: int) -> Response:
        """For managers: save a new version, in Markdown."""
        saved = services.save_guidelines(
            member(request, project_id, Role.MANAGER), **validated(Guidelines, request)
        )
        return Response(Guidelines(saved).data, 201)
