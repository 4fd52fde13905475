"""Django's sessions and accounts, each found by a fast query, as every request needs both."""

import json
from functools import lru_cache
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
            return json.loads(_verified(session.session_data))
        return super().load()  # which forgets the key


@lru_cache(maxsize=1000)
def _verified(signed: str) -> str:
    """A session seldom changes, so its signature is checked once. As JSON: no two requests share a dict."""
    return json.dumps(SessionStore().decode(signed))


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        user = fetch(User, pk=user_id)
        return user if user and self.user_can_authenticate(user) else None
