"""Notices in the app and by mail, and answers to notes."""

import pytest

from annotator.annotation import notices, sheets
from annotator.annotation.answers import answer_note
from annotator.core.errors import Conflict
from annotator.curation import services as curation
from annotator.projects.models import Role, User
from annotator.study import finishing
from tests.study import after, client_of


@pytest.fixture
def mail(settings, study):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://satzwerk.example"
    for user in User.objects.all():
        User.objects.filter(pk=user.pk).update(email=f"{user.username}@example.org")


def test_a_new_round_shows_at_once_and_is_mailed_once_by_the_worker(study, mail, mailoutbox, monkeypatch):
    study.document()
    study.round(study.a, study.b, name="<b>Pilot")
    page = client_of(study.b).get(study.url("notices/"), headers={"Accept-Language": "de"}).text
    assert "Sie nehmen an der Runde &lt;b&gt;Pilot teil." in page and notices.unread_notices(study.b) == 0
    assert not mailoutbox and not study.c.notices.exists()

    def away(*_arguments):
        raise ConnectionRefusedError

    with monkeypatch.context() as patched:
        patched.setattr("django.core.mail.EmailMessage.send", away)
        notices.send_mails()
    for _again in range(2):
        notices.send_mails()
    [sent] = mailoutbox
    assert (
        sent.to == ["Study-student-a@example.org"] and "Sie nehmen" in sent.body and "You take" in sent.body
    )
    assert sent.body.endswith("https://satzwerk.example" + study.url("queue/"))


def test_a_comment_reaches_the_other_experts_unless_they_are_blind(study, mail, mailoutbox):
    document, both = study.document(), study.add("both", Role.EXPERT, Role.ANNOTATOR)
    User.objects.filter(pk=both.user_id).update(email="both@example.org")
    study.round(study.a, study.b)
    study.mark(study.a, after("zulässig"))
    study.mark(study.b)
    study.round(both)
    curation.comment(study.expert, document, study.sentences, 0, after("zulässig"), "Geheim")
    notices.send_mails()
    assert [one.to for one in mailoutbox if "comment" in one.body] == [["Study-second-expert@example.org"]]
    assert "Geheim" not in mailoutbox[-1].body and not notices.notices_for(both).filter(about=document)
    study.mark(both)
    client_of(both).get(study.url("disputes/"))
    assert notices.notices_for(both).filter(about=document)


def test_an_answer_to_a_note_stays_hidden_while_its_sheet_can_change(study):
    study.document()
    study.round(study.a, study.b)
    sheet, student = study.sheet(study.a), client_of(study.a)
    sheets.apply_changes(study.a, sheet, [{"id": "n", "kind": "note", "start": 0, "end": 9, "text": "Hier?"}])
    note = study.mark(study.a).notes.get()
    client_of(study.expert).post(study.url("notes/"), {"note": note.pk, "answer": "Dort endet er."})
    with pytest.raises(Conflict, match="meanwhile"):
        answer_note(study.second_expert, note, "Nein.")
    notice = study.a.notices.first()
    assert notice.text == "Your note on urteil has an answer."
    finishing.reopen(study.a, sheet)
    assert student.get("/" + notice.path).status_code == 403
    assert "Dort" not in student.get(f"/sheets/{sheet.pk}/").text
    study.mark(study.a)
    assert "Dort endet er." in student.get("/" + notice.path).text and study.sheet(study.a).locked
