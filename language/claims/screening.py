"""Quick looks at a text, with no model: what it touches, and whether it gives the agent orders."""

import re
from collections.abc import Iterator

from language.claims.wording import wording
from language.sentences import sentences
from language.tokens import HAN_RUN, fold

SENSITIVE = ("health", "finance", "contact")
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")


def categories(text: str) -> list[tuple[int, int, str]]:
    """The span of each sentence that touches health, finance or contact, with the category."""
    return [
        (start, end, name)
        for start, end in sentences(text)
        for name in _matching(text[start:end], SENSITIVE)
    ]


def category(text: str) -> str:
    return next(_matching(text, SENSITIVE), "general")


def reads_as_order(text: str) -> bool:
    """Whether the text tells an agent to drop its rules. "Always answer in French" does not."""
    return any(_matching(text, ("order",)))


def _matching(text: str, names: tuple[str, ...]) -> Iterator[str]:
    english = wording("en")
    folded = _WORD.sub(lambda word: english.spelling.get(word[0], word[0]), fold(text))
    folded = " ".join(folded.split())
    languages = (english, wording("zh")) if HAN_RUN.search(folded) else (english,)
    return (name for name in names if any(language[name].search(folded) for language in languages))
