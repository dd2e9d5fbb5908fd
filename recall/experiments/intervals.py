"""95% confidence intervals for the difference between two groups' means. Pure."""

import math
from statistics import NormalDist
from typing import NamedTuple

Z = NormalDist().inv_cdf(0.975)


class Sample(NamedTuple):
    people: int = 0
    mean: float = 0.0
    variance: float = 0.0

    @property
    def squared_error(self) -> float:
        return self.variance / self.people


class Interval(NamedTuple):
    low: float
    high: float


def difference(on: Sample, off: Sample) -> Interval:
    """Welch's interval, which does not assume that the arms vary alike."""
    reach = _t(on, off) * math.sqrt(on.squared_error + off.squared_error)
    return Interval(on.mean - off.mean - reach, on.mean - off.mean + reach)


def relative(on: Sample, off: Sample) -> Interval | None:
    """Fieller's interval for on / off - 1. It has no bounds unless `off` is clearly above zero."""
    t2 = _t(on, off) ** 2
    a = off.mean**2 - t2 * off.squared_error
    if off.mean <= 0 or a <= 0:
        return None
    b, c = on.mean * off.mean, on.mean**2 - t2 * on.squared_error
    reach = math.sqrt(max(b**2 - a * c, 0))
    return Interval((b - reach) / a - 1, (b + reach) / a - 1)


def padded(rates: Sample) -> Sample:
    """With one more 0 and one more 1 (Agresti and Caffo), so that 10 of 10 is not certainty."""
    people, total = rates.people + 2, rates.people * rates.mean + 1
    squares = (rates.people - 1) * rates.variance + rates.people * rates.mean**2 + 1
    return Sample(people, total / people, (squares - total**2 / people) / (people - 1))


def student(freedom: float) -> float:
    """Student's t at 97.5%, by its series in 1 / freedom: within 0.001 from 9 degrees up."""
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
    )
    return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def _t(on: Sample, off: Sample) -> float:
    spread = sum(each.squared_error**2 / (each.people - 1) for each in (on, off))
    return student((on.squared_error + off.squared_error) ** 2 / spread) if spread else Z
