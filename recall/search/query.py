"""A query, and what is read from its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from numpy.typing import NDArray

from language.dates import Period, periods
from language.digest import CUES, cues, pairs, term
from language.tokens import fold, stem, words
from recall.search.corpus import Voice

# Of a long query only the two ends are read, which is where people put what they want.
END_CHARACTERS = 500
MOST_PERIODS = 4


@dataclass(frozen=True)
class Query:
    text: str
    vector: NDArray[Any] | None
    now: datetime
    aliases: Sequence[str] = ()
    until: float | None = None


class Reading(NamedTuple):
    words: list[int]
    pairs: list[int]
    cues: frozenset[str]
    periods: list[Period]
    names: list[int]  # the terms that name a speaker
    voices: list[bool]  # for each voice, whether the query is about what it said


def read(query: Query, voices: Sequence[Voice]) -> Reading:
    text = query.text
    if len(text) > 2 * END_CHARACTERS:
        text = f"{text[:END_CHARACTERS]}\n{text[-END_CHARACTERS:]}"
    folded = fold(text)
    stems = [stem(word) for word in words(folded)]
    aliases = [stem(word) for word in words(fold(" ".join(query.aliases)[:END_CHARACTERS]))]
    terms = dict.fromkeys(map(term, stems + aliases))
    bits = cues(text, folded)
    worded = frozenset(cue for bit, cue in enumerate(CUES) if bits >> bit & 1)

    names = [key for key in terms if any(key in voice.name for voice in voices)]
    if names:
        meant = [not voice.name.isdisjoint(names) for voice in voices]
    elif "asks_assistant" in worded:
        meant = [not voice.is_user for voice in voices]
    else:
        meant = [voice.is_user and "asks_user" in worded for voice in voices]
    return Reading(
        # A speaker's name says whose words are wanted. Inside a text it is mostly a greeting.
        words=[key for key in terms if key not in names] or names,
        pairs=list(dict.fromkeys(map(term, pairs(folded, stems)))),
        cues=worded,
        periods=periods(text, query.now)[:MOST_PERIODS],
        names=names,
        voices=meant,
    )
