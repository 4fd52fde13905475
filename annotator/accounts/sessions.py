"""Django's sessions and accounts, each found by a prepared query, as every request needs both."""

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotator.core.fast_queries import fetch
from annotator.projects.models import User


def _session(key: str) -> QuerySet[Session]:
    return Session.objects.filter(pk=key)


def _account(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id)


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        session = fetch(_session, self.session_key)
        if session and session.expire_date > timezone.now():
            return session
        self._session_key = None
        return None


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        user = fetch(_account, user_id)
        return user if user and self.user_can_authenticate(user) else None
