"""Dates in English and Chinese: those that a text names, and one that was typed as a value."""

from language.dates.mentions import periods
from language.dates.spans import Period
from language.dates.typed import AmbiguousDate, parse_date

__all__ = ["AmbiguousDate", "Period", "parse_date", "periods"]
