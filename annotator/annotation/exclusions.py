"""What was excluded, for every report to say."""

from collections.abc import Collection

from django.db.models import Count, QuerySet

from annotator.annotation.models import Sheet
from annotator.core.phrases import Phrase, nphrase
from annotator.projects.models import Layer


def excluded_sheets(layer: Layer, hidden: Collection[int] = ()) -> QuerySet[Sheet]:
    """Those that would count if the manager had not excluded them."""
    sheets = layer.sheets.filter(state=Sheet.State.FINISHED, is_check=False, round__is_practice=False)
    return sheets.filter(exclusion__isnull=False).exclude(document__in=hidden)


def excluded_in(layer: Layer, hidden: Collection[int] = ()) -> list[Phrase]:
    """One sentence, or none. It names nobody and gives no reason, as experts and the public read it."""
    found = excluded_sheets(layer, hidden).aggregate(
        sheets=Count("pk"), people=Count("member", distinct=True)
    )
    text = nphrase(
        "The manager excluded {count} finished sheet by {people} from agreement and gold.",
        "The manager excluded {count} finished sheets by {people} from agreement and gold.",
        found["sheets"],
        people=nphrase("{count} annotator", "{count} annotators", found["people"]),
    )
    return [text] if found["sheets"] else []


def not_counted(layer: Layer, hidden: Collection[int] = ()) -> list[int]:
    """How many finished sheets are practice, checks, and excluded."""
    finished = layer.sheets.filter(state=Sheet.State.FINISHED).exclude(document__in=hidden)
    apart = finished.filter(round__is_practice=True), finished.filter(is_check=True)
    return [sheets.count() for sheets in (*apart, excluded_sheets(layer, hidden))]
