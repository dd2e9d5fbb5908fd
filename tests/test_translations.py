"""Holds for every catalogue in the project. The compiled files are committed, and shipped."""

import re
import tomllib

from babel.messages.mofile import read_mo
from django.utils.translation import trans_real

from tests.catalogues import CHINESE, ROOT, marked, read

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
SHIPPED = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
CATALOGUES = [path for name in SHIPPED for path in (ROOT / name).rglob(CHINESE)]
PLACEHOLDER = re.compile(r"%\(\w+\)[sd]|%[sd]|\{\w*\}")


def first(text):
    """A plural's first form, which is Chinese's only one."""
    text = text[0] if isinstance(text, list | tuple) else text
    return text.decode() if isinstance(text, bytes) else text


def key(message):
    return "\x04".join(filter(None, [first(message.context), first(message.id)]))


def entries(catalogue):
    return {key(message): first(message.string) for message in catalogue if message.id}


def test_every_marked_string_has_its_chinese():
    known = trans_real.translation("zh-hans")._catalog
    missing = [
        message.id
        for message in marked(*(ROOT / name for name in SHIPPED))
        if message.id and not known.get((key(message), 0) if message.pluralizable else key(message))
    ]

    assert missing == []


def test_each_compiled_file_says_what_its_catalogue_says():
    for path in CATALOGUES:
        with path.with_suffix(".mo").open("rb") as file:
            assert entries(read_mo(file)) == entries(read(path)), path


def test_a_translation_keeps_its_placeholders():
    for message in (message for path in CATALOGUES for message in read(path) if message.id):
        english = message.id[-1] if message.pluralizable else message.id
        found = [sorted(PLACEHOLDER.findall(text)) for text in (english, first(message.string))]
        assert found[0] == found[1], message.id
