"""When a clause says that its claim began, and for how long it holds."""

from datetime import datetime, timedelta

from language.claims.plain import Plain
from language.dates import periods


def is_passing(words: Plain) -> bool:
    return bool(words.has("day") or words.has("passing") or words.has("until"))


def begins(words: Plain, at: datetime) -> datetime | None:
    if not words.has("since"):
        return None
    return next((period.start for period in periods(words.typed(), at) if period.start < at), None)


def ends(words: Plain, at: datetime) -> datetime | None:
    if until := words.has("until"):
        words = words.cut(until.start())
    elif words.has("day"):
        return at + timedelta(hours=24)
    elif lasting := words.has("duration"):
        later = f"in {lasting['x']}" if words.wording.gap else f"{lasting['x']}后"
        return next((period.end for period in periods(later, at)), None)
    elif not words.has("passing"):
        return None
    return max(
        (period.end for period in periods(words.typed(), at) if period.end > at), default=None
    )
