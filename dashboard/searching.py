"""Finding everything of a person's that mentions some words.

Recall ranks what bears on a question. Someone who checks what is held needs every mention instead,
in history and in disputed memories too, so this opens each sealed row.
"""

import re
from collections.abc import Callable
from typing import Any

from django.db.models import Func, QuerySet

from core import database
from identity.groups import Group
from language.tokens import HAN_RUN, fold, stem, words
from profiles import glossary

MOST_CHARACTERS = 100
SHORTEST_ROOT = 3
Matcher = Callable[[str], bool]


def matcher(group: Group, query: str) -> Matcher:
    """A text matches if it has every word, with any ending, or a glossary's other name for it."""
    terms, wanted = glossary.of(group.tenant), []
    for typed in fold(query).split():
        unspaced = HAN_RUN.search(typed) and not terms.canonical(typed)
        for word in (unspaced and words(typed)) or [typed]:
            aliases = terms.aliases_in(word) if terms.canonical(word) else []
            # A stem may be respelt, so it only says how much of the word to keep.
            root = word[: max(len(stem(word)), SHORTEST_ROOT)] if word.isalpha() else word
            wanted.append(re.compile("|".join(map(re.escape, [root, *map(fold, aliases)]))))

    def matches(text: str) -> bool:
        folded = fold(text)
        return all(forms.search(folded) for forms in wanted)

    return matches


def find(group: Group, rows: QuerySet[Any], matches: Matcher) -> list[str]:
    """The ids of the memories or messages among `rows` that match, in the order of `rows`."""
    openers = {member.id.bytes: member.sealer.unseal_json for member in group.members}
    # Ids as 16 bytes: making UUID objects would double the cost.
    ids = (Func(name, function="uuid_send") for name in ("id", "person_id"))
    sealed_rows = database.binary_rows(*rows.values_list(*ids, "sealed").query.sql_with_params())
    return [
        row_id.hex()
        for row_id, person_id, sealed in sealed_rows
        if matches(openers[person_id](sealed, row_id, b"sealed")["text"])
    ]
