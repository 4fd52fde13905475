"""Who is asking. Every page and route of a project finds its member here, and an outsider gets 404."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotator.projects.models import Member, Project, Role
from segmenters.errors import SatzwerkError

View = Callable[..., Any]

# Who may read a project, and whether it exists, can always be changed.
_EVEN_ARCHIVED = {"project_settings", "delete_project", "remove_member", "set_roles", "revoke_invitation"}


def member_of(request: HttpRequest, project_id: int, *roles: Role) -> Member:
    member = get_object_or_404(
        Member.objects.select_related("project"), user=request.user, project=project_id
    )
    request.member = member  # type: ignore[attr-defined]  # for the navigation
    member.require(*roles or Role)
    route = request.resolver_match and request.resolver_match.url_name
    if request.method not in ("GET", "HEAD", "OPTIONS") and route not in _EVEN_ARCHIVED:
        member.project.require_unarchived()
    return member


def project_view(*roles: Role) -> Callable[[View], View]:
    """Hand a view the member in place of the address's `project_id`. No role named means any role."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, project_id: int, **route: Any) -> Any:
            return view(request, member_of(request, project_id, *roles), **route)

        return checked

    return decorate


def operator(project: Project) -> Member:
    """Whoever runs a command on the server: they hold every role and no sheet. Never saved."""
    return Member(project=project, name="command line", is_annotator=True, is_expert=True, is_manager=True)


def operator_of(project_name: str) -> Member:
    if project := Project.objects.filter(name=project_name).first():
        return operator(project)
    names = ", ".join(Project.objects.order_by("name").values_list("name", flat=True)) or "none yet"
    raise SatzwerkError(f'There is no project "{project_name}". The projects are: {names}.')
