"""Where a text's sentences are."""

import re
from collections.abc import Iterator

GAP = "[…]"  # stands where words were cut out
ADDRESSES_THE_READER = re.compile(r"(?i)\byour?s?\b|[你您妳]")
_END = re.compile(
    re.escape(GAP) + r"|[\n。！？!?…]+|\.{2,}"
    r"|(?<!\b[A-Za-z])(?<!\b(?:[DM]r|Ms|St))(?<!\bMrs)(?<!\bApt)"
    r"\.(?=\s|$|[\u3400-\u9fff]|I[ '’])"
)


def marked(text: str) -> Iterator[tuple[int, int, str]]:
    """Each sentence's start, its end and the punctuation after that. Some may be blank."""
    start = 0
    for mark in _END.finditer(text):
        yield start, mark.start(), mark[0]
        start = mark.end()
    yield start, len(text), ""


def sentences(text: str) -> list[tuple[int, int]]:
    """Each sentence with its punctuation, and without the space around it."""
    spans = []
    for start, end, mark in marked(text):
        if words := text[start:end].lstrip():
            first = end - len(words)
            spans.append((first, first + len((words + mark.removeprefix(GAP)).rstrip())))
    return spans
