"""Disputes as cases for improving extraction: only those that their person agreed to share."""

import csv
from collections.abc import Iterator
from typing import TextIO

from core import events
from identity import people
from profiles import reading
from profiles.models import Revision, Statement

COLUMNS = ("disputed_on", "said", "extracted", "kind", "category", "field", "reason")
# A spreadsheet runs a cell that starts so, and East Asian ones take the wide forms too.
FORMULA = tuple("=+-@＝＋－＠")


def write_csv(file: TextIO) -> None:
    file.write("\ufeff")  # or Excel takes UTF-8 for the local code page
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows(map(_inert, case) for case in _cases())


def _inert(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(FORMULA) else text


def _cases() -> Iterator[tuple[str, ...]]:
    """They name nobody. Each person's audit trail shows that theirs left."""
    shared = Revision.objects.filter(shared=True)
    for person_id in shared.values_list("person_id", flat=True).distinct():
        if not (group := people.find(person_id)) or group.paused:
            continue
        theirs = shared.of(group).filter(person=group.own, memory__in=reading.held(group))
        if not (disputes := list(theirs.order_by("id"))):
            continue
        memory_ids = [dispute.memory_id for dispute in disputes]
        statements = list(Statement.objects.of(group).filter(memory_id__in=memory_ids))
        events.record("dispute.exported", person_id, memory_ids)
        for dispute in disputes:
            note, before = dispute.unseal_json("sealed"), dispute.unseal_json("sealed_before")
            said = dict.fromkeys(
                each.content["evidence"]
                for each in statements
                if each.memory_id == dispute.memory_id and each.recorded_at <= dispute.at
            )
            yield (
                dispute.at.date().isoformat(),
                "\n".join(filter(None, said)),
                note["text"],
                *(before[column] for column in ("kind", "category", "field")),
                note["reason"],
            )
