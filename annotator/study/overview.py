"""Where a study stands. Looking at it closes nobody's sheets."""

from typing import Any

from django.db.models import Count

from annotator.agreement.measuring.loading import pooled_sheets
from annotator.agreement.output.tables import TITLES
from annotator.agreement.services import headline_for
from annotator.annotation.blindness import Sight
from annotator.annotation.models import Round
from annotator.curation import worklist
from annotator.study.rounds.progress import Standing, by_person


def _by_layer(golds: Any) -> dict[int, int]:
    return dict(golds.order_by().values_list("layer").annotate(Count("pk")))


def layers_in_use(sight: Sight) -> list[dict[str, Any]]:
    """Those with finished sheets or with gold."""
    disputed, rows = _by_layer(worklist.disputed(sight)), []
    final = _by_layer(worklist.visible_golds(sight).filter(final=True))
    for layer in sight.member.project.layers.all():
        is_measured = pooled_sheets(layer, sight.hidden).exists()
        if is_measured or layer.pk in final or layer.pk in disputed:
            row = {"layer": layer, "disputed": disputed.get(layer.pk, 0), "final": final.get(layer.pk, 0)}
            if is_measured:
                row["measure"] = TITLES[layer.plugin.agreement.subjects(layer.definition())[0].headline]
                row["agreement"] = headline_for(sight, layer)
            rows.append(row)
    return rows


def behind(sight: Sight) -> list[tuple[Round, list[Standing]]]:
    """For each open round with a deadline, who lags, the furthest first."""
    rounds = sight.member.project.rounds.filter(deadline__isnull=False, closed_at=None)
    lagging = [(one, [person for person in by_person(sight, one) if person.words_behind]) for one in rounds]
    return [
        (one, sorted(people, key=lambda person: -person.words_behind)) for one, people in lagging if people
    ]
