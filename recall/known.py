"""What one process knows of one person: their index, their memories and their consent."""

import threading
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import FloatField, Func, Q

from consent import standing
from conversations.models import Content, Message
from core import database
from core.sealing import Sealer
from graph import history
from identity.groups import Group
from profiles import embedding
from profiles.guards import only_allowed
from profiles.models import Memory
from recall.search import Entry, Index

MESSAGE_OVERHEAD_BYTES = 600
MEMORY_BYTES = 4000


class Raw(Func):
    """An id as 16 bytes: making UUID objects would double the cost of a load."""

    function = "uuid_send"


class Epoch(Func):
    template = "date_part('epoch', %(expressions)s)"
    output_field = FloatField()


class Line(NamedTuple):
    """A message. Its text stays sealed unless it is among the results."""

    id: bytes
    person_id: UUID
    sealer: Sealer
    sealed: bytes
    role: str
    speaker: str
    seconds: float
    held: bool
    embedded: bool

    @property
    def at(self) -> datetime:
        return datetime.fromtimestamp(self.seconds, UTC)

    def open(self) -> Content:
        return Content(**self.sealer.unseal_json(self.sealed, self.id, b"sealed"))


def epochs(group: Group) -> dict[UUID, int]:
    """While these stay the same, rows have only been added or have raised their version."""
    return {member.id: member.epoch for member in group.everyone}


class Known:
    """Index keys are a message's id as bytes, or a memory's as a UUID. Use it under `lock`."""

    def __init__(self, group: Group) -> None:
        self.lock = threading.Lock()
        self.tenant_id, self.person_id = group.tenant.id, group.id
        self.epochs = epochs(group)
        #: The model whose vectors are loaded. With none, rows are found by their words.
        self.label = embedding.label_so_far()
        self.index = Index(embedding.for_recall().size or 1)
        self.grants: dict[UUID, standing.Grants] = {}
        #: Linked, say, but with nothing stored yet, and so no consent given or refused.
        self.undecided = False
        self._unpurged: set[UUID] = set()
        #: The members who have actions. A member's first one raises their epoch.
        self.acted: set[UUID] = set()
        self.lines: dict[bytes, Line] = {}
        self.memories: dict[UUID, Memory] = {}
        #: The memories that are served whatever the query: constraints, fields, unconfirmed ones.
        self.standing: dict[UUID, Memory] = {}
        self.by_message: dict[bytes, set[UUID]] = defaultdict(set)
        self.by_slot: dict[str, set[UUID]] = defaultdict(set)
        self._indexed: dict[UUID, bool] = {}
        self._versions = {member.id: -1 for member in group.members}
        self._bytes = 0
        self._by_other_model: set[bytes | UUID] = set()

    @property
    def has_other_vectors(self) -> bool:
        """Whether some rows still wait for `keepwell reembed`, and are found by words alone."""
        return bool(self._by_other_model)

    @property
    def nbytes(self) -> int:
        return self.index.nbytes + self._bytes + MEMORY_BYTES * (len(self.memories) + 1)

    def is_stale(self, group: Group) -> bool:
        """Whether it must be loaded afresh."""
        return self.epochs != epochs(group) or bool(not self.label and embedding.label_so_far())

    def is_behind(self, group: Group) -> bool:
        return any(member.version > self._versions[member.id] for member in group.members)

    def catch_up(self, group: Group) -> None:
        """Load what is new. Rows newer than `group` may come too, and come again harmlessly."""
        with group.tenant.scope():
            if not self.grants:
                self.grants = standing.grants(group)
                self._unpurged = standing.unpurged(group, self.grants)
                granted = any(self.grants[member.id] for member in group.members)
                self.undecided = not (granted or any(standing.in_force(group).values()))
                self.acted = history.members_who_acted(group)
            entries, newer = [], Q(pk=None)
            for member in group.members:
                in_use = self.grants[member.id] and not member.paused
                if in_use and member.version > self._versions[member.id]:
                    theirs = Q(person=member, version__gt=self._versions[member.id])
                    entries += self._load_messages(theirs, member.id, member.sealer)
                    newer |= theirs & Q(category__in=list(self.grants[member.id]))
            for memory in Memory.objects.of(group).filter(newer).order_by("id"):
                entries += self._add_memory(memory)
        self.index.add(entries)
        self._versions = {m.id: max(m.version, self._versions[m.id]) for m in group.members}

    def _load_messages(self, which: Q, person_id: UUID, sealer: Sealer) -> list[Entry]:
        columns: list[Any] = [Raw("id"), Raw("conversation_id"), Epoch("at"), "role", "held"]
        columns += ["sealed", "sealed_speaker", "digest", "vectors", "embedded_by"]
        rows = database.binary_rows(Message.objects.filter(which).values_list(*columns))
        rows.sort(key=lambda row: (row[2], row[0]))
        entries, label, unseal = [], self.label, sealer.unseal
        for key, session, at, role, held, sealed, speaker, digest, vectors, model in rows:
            before, embedded = self.lines.get(key), model == label
            if before and (before.embedded or not embedded):
                continue
            if person_id in self._unpurged:
                text = sealer.unseal_json(sealed, key, b"sealed")["text"]
                if only_allowed(text, self.grants[person_id])[1]:
                    continue
            self._note_model(key, model)
            name = sealer.unseal_json(speaker, key, b"sealed_speaker") if speaker else ""
            self.lines[key] = Line(key, person_id, sealer, sealed, role, name, at, held, embedded)
            self._bytes += 0 if before else len(sealed) + MESSAGE_OVERHEAD_BYTES
            opened = unseal(vectors, key, b"vectors") if embedded else None
            entries.append(
                Entry(key, role, name, session, at, unseal(digest, key, b"digest"), opened)
            )
        return entries

    def _add_memory(self, memory: Memory) -> list[Entry]:
        self.memories[memory.id] = memory
        self.by_slot[memory.content.slot].add(memory.id)
        for origin in memory.origins:
            self.by_message[origin.message_id.bytes].add(memory.id)
        always = memory.kind == "constraint" or memory.field
        if always or memory.status != Memory.Status.ACTIVE:
            self.standing[memory.id] = memory
        embedded = memory.embedded_by == self.label
        if not memory.alone or self._indexed.get(memory.id) in (True, embedded):
            return []
        self._indexed[memory.id] = embedded
        self._note_model(memory.id, memory.embedded_by)
        vectors = memory.unseal("vectors") if embedded else None
        at = min(memory.spans[0][0], memory.confirmed_at.timestamp())
        return [Entry(memory.id, "memory", "", memory.id, at, memory.unseal("digest"), vectors)]

    def _note_model(self, key: bytes | UUID, model: str) -> None:
        if model == self.label:
            self._by_other_model.discard(key)
        elif model and self.label:
            self._by_other_model.add(key)
