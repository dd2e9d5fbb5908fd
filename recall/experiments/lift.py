"""What memory changed. People are what was drawn at random, so each person counts once."""

from dataclasses import dataclass

from core import database
from recall.experiments import intervals
from recall.experiments.intervals import Interval, Sample
from recall.experiments.outcomes import METRICS
from recall.models import Arm, Experiment

FEWEST_PEOPLE = 10  # in each arm, for an interval

BY_ARM = f"""
    WITH people AS (
        SELECT CASE WHEN min(arm) = max(arm) THEN min(arm) END AS arm,
            avg(turns)::float AS turns, avg(resolved::int)::float AS resolved, avg(score) AS score,
            -- Once anyone has revenue, someone with none reported bought nothing.
            CASE WHEN sum(count(revenue)) OVER () > 0 THEN coalesce(sum(revenue), 0) END AS revenue
        FROM recall_outcome JOIN identity_person person ON person.id = person_id
        WHERE experiment_id = %s AND person.status <> 'deleted'
        GROUP BY person.main_id
    )
    SELECT arm, count(*), {", ".join(f"count({m}), avg({m}), var_samp({m})" for m in METRICS)}
    FROM people GROUP BY arm
"""


@dataclass(frozen=True)
class Lift:
    metric: str
    on: Sample
    off: Sample
    #: On minus off, and its 95% interval.
    difference: float | None = None
    interval: Interval | None = None
    #: The difference as a share of off, and its 95% interval.
    relative: float | None = None
    relative_interval: Interval | None = None

    @property
    def significant(self) -> bool:
        return self.interval is not None and not self.interval.low <= 0 <= self.interval.high


@dataclass(frozen=True)
class Results:
    people_on: int
    people_off: int
    #: People whom a link moved to the other arm between two outcomes. They are left out.
    people_in_both: int
    lifts: list[Lift]


def results(experiment: Experiment) -> Results:
    (rows,) = database.one_trip((BY_ARM, [experiment.id]))
    people = {arm: count for arm, count, *_ in rows}
    samples = {
        (arm, metric): Sample(*(value or 0 for value in columns[3 * place : 3 * place + 3]))
        for arm, _, *columns in rows
        for place, metric in enumerate(METRICS)
    }
    arms = (Arm.ON, Arm.OFF)
    lifts = [compare(m, *(samples.get((arm, m), Sample()) for arm in arms)) for m in METRICS]
    return Results(people.get(Arm.ON, 0), people.get(Arm.OFF, 0), people.get(None, 0), lifts)


def compare(metric: str, on: Sample, off: Sample) -> Lift:
    if not (on.people and off.people):
        return Lift(metric, on, off)
    difference = on.mean - off.mean
    relative = difference / off.mean if off.mean > 0 else None
    if min(on.people, off.people) < FEWEST_PEOPLE:
        return Lift(metric, on, off, difference, relative=relative)
    arms = (intervals.padded(on), intervals.padded(off)) if metric == "resolved" else (on, off)
    bounds = None if relative is None else intervals.relative(*arms)
    return Lift(metric, on, off, difference, intervals.difference(*arms), relative, bounds)
