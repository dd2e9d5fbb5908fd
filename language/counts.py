"""The small numbers that people count their things in."""

import re

from language.tokens import fold

_ENGLISH = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {
    word: str(n) for each in (_ENGLISH, "两三四五六七八九十") for n, word in enumerate(each, 2)
}
_NUMBER = re.compile(rf"\d+|\b(?:{'|'.join(_ENGLISH)})\b|[两三四五六七八九十]")


def how_many(text: str) -> str:
    """The first number in the text, in digits. One is "", since "a cat" says as much."""
    match = _NUMBER.search(fold(text))
    return "" if not match or match[0] == "1" else _NUMBERS.get(match[0], match[0])
