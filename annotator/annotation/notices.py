"""Telling people what concerns them: in the app at once, and by mail from the worker."""

import logging
import smtplib
from collections.abc import Iterable
from datetime import timedelta

from django import template
from django.conf import settings
from django.core import mail
from django.db.models import QuerySet
from django.urls import get_script_prefix, reverse
from django.utils import timezone, translation

from annotator.annotation.blindness import glance
from annotator.annotation.models import Notice
from annotator.core.phrases import translate, wording_of
from annotator.documents.models import Document
from annotator.projects.models import Member

GIVE_UP_AFTER = timedelta(days=2)
MAILS_AT_ONCE = 100

logger = logging.getLogger(__name__)
register = template.Library()


def notify(members: Iterable[Member], text: str, url: str = "", about: Document | None = None) -> None:
    """`text` is a `phrase` and `url` comes from `reverse`. Who has not read the same yet gets no second.

    Name the document as `about` if the text tells anything of what others did there.
    """
    readers = {member.pk for member in members if member.user_id}
    same = {"text": text, "path": url.removeprefix(get_script_prefix()), "about": about}
    told = Notice.objects.filter(member__in=readers, is_read=False, **same).values_list("member", flat=True)
    Notice.objects.bulk_create(
        Notice(member_id=reader, wording=wording_of(text), awaits_mail=settings.SENDS_MAIL, **same)
        for reader in sorted(readers.difference(told))
    )


def notices_for(member: Member) -> QuerySet[Notice]:
    notices = member.notices.all()
    if not member.oversees:  # someone who has lost that role no longer hears of others' work
        return notices.filter(about=None)
    return glance(member).of(notices, "about") if notices.exclude(about=None).exists() else notices


@register.simple_tag
def unread_notices(member: Member) -> int:
    return notices_for(member).filter(is_read=False).count()


def mark_read(member: Member, notices: Iterable[Notice]) -> None:
    if unread := [notice.pk for notice in notices if not notice.is_read]:
        member.notices.filter(pk__in=unread).update(is_read=True, awaits_mail=False)


def _as_mail(notice: Notice, address: str) -> mail.EmailMessage:
    """In every language, as only a browser says which one a person reads."""
    texts = []
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            texts.append(translate(notice.wording) if notice.wording else notice.text)
    project = notice.member.project
    path = notice.path or reverse("notices", args=[project.pk]).removeprefix(get_script_prefix())
    body = "\n\n".join([*dict.fromkeys(texts), f"{settings.PUBLIC_URL}{settings.SUB_PATH}/{path}"])
    return mail.EmailMessage(f"Satzwerk: {' '.join(project.name.split())}", body, to=[address])


def _address(notice: Notice) -> str:
    member, user = notice.member, notice.member.user
    may_read = user and user.is_active and member.roles and notices_for(member).filter(pk=notice.pk).exists()
    return user.email if user and may_read else ""


def send_mails() -> None:
    """While the mail server is away, mails wait. A notice that is held back gets none."""
    waiting = Notice.objects.filter(awaits_mail=True)
    due = waiting.select_related("member__user", "member__project").order_by("id")[:MAILS_AT_ONCE]
    for notice in due if settings.SENDS_MAIL else []:
        if not waiting.filter(pk=notice.pk).update(awaits_mail=False):
            continue  # another worker has it
        if notice.created_at < timezone.now() - GIVE_UP_AFTER or not (address := _address(notice)):
            continue
        try:
            _as_mail(notice, address).send()
        except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError, ValueError) as error:
            logger.warning("The mail for notice %s was refused (%s)", notice.pk, type(error).__name__)
        except OSError as error:
            logger.warning("The mail server takes no mail now (%s)", type(error).__name__)
            Notice.objects.filter(pk=notice.pk).update(awaits_mail=True)
            return
