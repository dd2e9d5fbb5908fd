"""What came of a conversation, as the agent reports it."""

from collections.abc import Iterable
from typing import Any

from consent import standing
from identity.groups import Group
from recall.experiments import running
from recall.models import Experiment, Outcome

METRICS = ("turns", "resolved", "score", "revenue")


def record(experiment: Experiment, group: Group, session: str = "", **values: float) -> Outcome:
    """For a locked group. A second report of one session amends the first."""
    standing.require(standing.to_write(group), "general")
    theirs = {"experiment": experiment, "person": group.own}
    first = values | {"arm": running.arm(experiment, group)}
    if not session:
        return Outcome.objects.create(**theirs, **first)
    lookup = group.own.sealer.lookup("outcome", session)
    return Outcome.objects.update_or_create(values, first, lookup=lookup, **theirs)[0]


def of(group: Group) -> Iterable[dict[str, Any]]:
    shown = ("person_id", "experiment_id", "arm", "at", *METRICS)
    return Outcome.objects.of(group).order_by("id").values(*shown)
