"""Django's sessions and accounts, each found by a fast query, as every request needs both."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from annotator.core.fast_queries import fetch
from annotator.projects.models import User


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        session = fetch(Session, pk=self.session_key or "")
        if session and session.expire_date > timezone.now():
            return self.decode(session.session_data)
        return super().load()  # which forgets the key


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        user = fetch(User, pk=user_id)
        return user if user and self.user_can_authenticate(user) else None
