"""Applies `validity` to stored memories, after every write, delete, link and unlink."""

import math
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from uuid import UUID

from django.db.models import Q

from core import database
from identity.groups import Group, touch
from profiles import fields, validity
from profiles.models import CORRECTIONS, Deletion, Memory, Origin, Source, Statement

EATS, LIKES = ":eats:", ":likes:"
DERIVED = [
    *("status", "spans", "valid_from", "valid_until", "superseded", "confirmed_at", "source"),
    "expiry_noted",
]


def in_slots(group: Group, slots: Iterable[str]) -> Q:
    """Each member hashes a slot under their own key, so no two people can be seen to share one."""
    hashes = [each.sealer.lookup("slot", slot) for slot in slots for each in group.everyone]
    return Q(slot__in=hashes)


def _with_siblings(slots: Iterable[str]) -> set[str]:
    return {each for slot in slots for each in (slot, _eating(slot), slot.replace(EATS, LIKES))}


def _eating(slot: str) -> str:
    return slot.replace(LIKES, EATS)


def settle(group: Group, slots: Iterable[str] | None = None) -> None:
    """Bring these slots of a locked group up to date, or all of them."""
    within = Q() if slots is None else in_slots(group, _with_siblings(slots))
    memories = list(Memory.objects.of(group, everyone=True).filter(within))
    if not memories:
        return
    statements = defaultdict(list)
    theirs = Q() if slots is None else Q(memory__in=memories)
    for each in Statement.objects.of(group, everyone=True).filter(theirs).order_by("said_at", "id"):
        statements[each.memory_id].append(each)
    markers = defaultdict(list)
    for gone in Deletion.objects.of(group, everyone=True).filter(within, supersedes=True):
        order = (gone.said_at, gone.statement_id)
        markers[gone.slot].append(validity.Said(None, order, gone.since.timestamp()))
    by_slot = defaultdict(list)
    for memory in memories:
        by_slot[memory.content.slot].append(memory)

    versions: dict[UUID, int] = {}
    changed = []
    for slot, rivals in by_slot.items():
        # Giving up coffee ends a liking for it. A liking never ends "I can't drink coffee".
        given_up = [m for m in by_slot.get(_eating(slot), ()) if not m.content.positive]
        heard = [
            _said(memory, each)
            for memory in {*rivals, *given_up}
            for each in statements[memory.id]
            if not each.corrected
        ]
        for member in group.everyone:
            heard += markers[member.sealer.lookup("slot", slot)]
        field = fields.registry().get(rivals[0].field)
        spans = validity.settle(heard, stable=bool(field and field.stable))
        for memory in rivals:
            if _derive(memory, spans[memory.id], statements[memory.id]):
                if memory.person_id not in versions:
                    versions[memory.person_id] = touch(memory.person)
                memory.version = versions[memory.person_id]
                changed.append(memory)
    database.update_rows(changed, [*DERIVED, "sealed_origins", "version"])


def _said(memory: Memory, statement: Statement) -> validity.Said:
    return validity.Said(
        memory.id,
        (statement.said_at, statement.id),
        statement.since.timestamp(),
        statement.until.timestamp() if statement.until else math.inf,
        memory.content.answer,
        memory.content.positive,
        firm=memory.firm and not (memory.disputed or memory.held),
        disputed=memory.disputed or memory.held,
        correction=statement.source in CORRECTIONS,
        observed=statement.source == Source.BEHAVIOUR,
        vital=memory.vital,
    )


def _derive(memory: Memory, spans: list[validity.Span], statements: list[Statement]) -> bool:
    """Set the derived columns, and return whether any changed."""
    before = [getattr(memory, name) for name in DERIVED], memory.origins
    last, latest = spans[-1], next(each for each in reversed(statements) if not each.corrected)
    if memory.disputed or last.contested:
        memory.status = Memory.Status.DISPUTED
    else:
        memory.status = Memory.Status.ACTIVE if last.firm else Memory.Status.PENDING
    memory.spans = [[span.start, None if span.end == math.inf else span.end] for span in spans]
    until = None if last.end == math.inf else datetime.fromtimestamp(last.end, UTC)
    memory.expiry_noted &= until == memory.valid_until
    memory.valid_from, memory.valid_until = datetime.fromtimestamp(last.start, UTC), until
    memory.superseded = last.superseded
    memory.confirmed_at, memory.source = latest.said_at, latest.source
    memory.origins = [
        Origin(each.message_id, each.content["name"], each.corrected)
        for each in statements
        if each.message_id
    ]
    memory.seal("sealed_origins", [(o.message_id, o.name, o.corrected) for o in memory.origins])
    return before != ([getattr(memory, name) for name in DERIVED], memory.origins)
