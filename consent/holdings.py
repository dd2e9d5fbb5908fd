"""What `core`, `identity` and this app hold of a person."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from consent import registry
from consent.models import ConsentRecord
from core import valkey
from core.errors import Gone
from core.models import Job, Replay
from identity.audit import trail
from identity.audit.models import Reason
from identity.groups import Group
from identity.models import Identifier


def identifiers(group: Group) -> Iterator[dict[str, Any]]:
    for each in Identifier.objects.of(group):
        yield {"person_id": each.person_id, "identifier": each.text, "verified": each.verified}


def consents(group: Group) -> Iterator[dict[str, Any]]:
    shown = ("category", "granted", "purpose", "notice_version", "notice_hash", "method", "at")
    return ConsentRecord.objects.of(group).order_by("id").values("id", "person_id", *shown)


def valkey_keys(tenant_id: UUID, person_ids: Sequence[UUID]) -> list[bytes]:
    patterns = (valkey.key(tenant_id, person_id, "*") for person_id in person_ids)
    return [key for each in patterns for key in valkey.client().scan_iter(each, count=10_000)]


def erase_from_valkey(tenant_id: UUID, person_ids: Sequence[UUID]) -> None:
    if keys := valkey_keys(tenant_id, person_ids):
        valkey.client().unlink(*keys)


registry.erase_rows(Identifier, ConsentRecord, Job)
# The key stays, so that a retry of the write is refused instead of making the person again.
registry.erase_rows(
    Replay,
    scrub=lambda rows: rows.update(person_id=None, request=b"", outcome=None, status=Gone.status),
)
registry.stores["valkey"] = registry.Store(erase_from_valkey, lambda *ids: bool(valkey_keys(*ids)))
registry.sections |= {"identifiers": identifiers, "consents": consents}


def staff_visits(group: Group) -> Iterator[dict[str, Any]]:
    for visit in trail.visits(group, limit=None):
        yield {"at": visit.entry.at, "ids": visit.entry.ids, "reason": visit.reason}


registry.erase_rows(Reason)
registry.sections["staff_visits"] = staff_visits
