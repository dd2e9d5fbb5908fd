from random import Random
from statistics import fmean, variance

import pytest

from recall.experiments import intervals
from recall.experiments.intervals import Sample
from recall.experiments.lift import compare


def sample(values):
    return Sample(len(values), fmean(values), variance(values))


@pytest.mark.parametrize(("freedom", "table"), [(9, 2.262), (20, 2.086), (120, 1.980)])
def test_students_t_matches_the_table(freedom, table):
    assert intervals.student(freedom) == pytest.approx(table, abs=0.001)


@pytest.mark.parametrize(
    ("metric", "draw", "on", "off"),
    [
        ("score", lambda random, mean: random.gauss(mean, mean / 3), 4.0, 3.0),
        ("turns", lambda random, mean: random.expovariate(1 / mean), 6.0, 6.0),
        ("resolved", lambda random, mean: float(random.random() < mean), 0.8, 0.6),
    ],
)
def test_95_of_100_intervals_hold_the_truth(metric, draw, on, off):
    random, held, held_relative = Random(1), 0, 0
    for _ in range(1000):
        arms = (sample([draw(random, mean) for _ in range(n)]) for mean, n in ((on, 60), (off, 40)))
        lift = compare(metric, *arms)
        held += lift.interval.low <= on - off <= lift.interval.high
        held_relative += lift.relative_interval.low <= on / off - 1 <= lift.relative_interval.high

    assert 930 <= held <= 970 and 930 <= held_relative <= 970


def test_too_few_people_or_no_baseline_give_no_interval():
    few = compare("score", sample([5, 4] * 4), sample([1, 2] * 20))
    from_nothing = compare("revenue", sample([5, 4] * 10), sample([0, 0] * 10))

    assert (few.difference, few.interval, few.significant) == (3, None, False)
    assert from_nothing.significant and from_nothing.relative_interval is None


def test_ten_of_ten_is_not_certainty():
    low, high = compare("resolved", sample([1.0] * 10), sample([1.0] * 10)).interval

    assert low < -0.2 and high > 0.2
