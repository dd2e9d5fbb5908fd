"""Where a text's sentences are."""

import re

_SENTENCE = re.compile(r"\S(?:[^.!?\n。！？；]|[.!?](?!\s|$))*[.!?。！？；]*")
ADDRESSES_THE_READER = re.compile(r"(?i)\byour?s?\b|[你您妳]")


def sentences(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _SENTENCE.finditer(text)]
