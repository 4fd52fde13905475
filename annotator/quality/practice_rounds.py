"""Opening a practice round."""

from annotator.annotation.models import Round
from annotator.jobs.models import Job
from annotator.projects.models import Member
from annotator.study.opening import Plan, open_round


def open_practice(
    manager: Member, name: str, layer: int, count: int, annotators: list[int], pass_mark: float | None = None
) -> Round | Job:
    """Everyone gets the same documents. None is of an earlier practice, whose gold was shown."""
    plan = Plan(
        name, [layer], annotators, len(annotators), sample_size=count, practice=True, pass_mark=pass_mark
    )
    plan.seed = manager.project.rounds.count() + 1
    return open_round(manager, plan)
