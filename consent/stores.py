"""Clearing a person out of PostgreSQL, the jobs and Valkey, and looking for what is left."""

from collections.abc import Sequence
from uuid import UUID

from consent import registry
from core import valkey
from core.errors import Unavailable
from core.models import Job
from identity.models import Person


def erase_rows(tenant_id: UUID, person_ids: Sequence[UUID]) -> None:
    for table in _tables():
        rows = table.rows(person_ids)
        if table.scrub:
            table.scrub(rows)
        else:
            # One statement a table: foreign keys are checked at commit, when all are gone.
            rows._raw_delete(rows.db)
    people = Person.objects.filter(id__in=person_ids)
    people._raw_delete(people.db)


def holds_rows(tenant_id: UUID, person_ids: Sequence[UUID]) -> bool:
    found = (table.rows(person_ids).exists() for table in _tables())
    return Person.objects.filter(id__in=person_ids).exists() or any(found)


def _tables() -> list[registry.Table]:
    return [table for model, table in registry.tables.items() if model is not Job]


def erase_jobs(tenant_id: UUID, person_ids: Sequence[UUID]) -> None:
    """A running job holds its row, perhaps while it waits for an LLM. The receipt does not wait."""
    idle = Job.objects.filter(person_id__in=person_ids).select_for_update(skip_locked=True)
    Job.objects.filter(id__in=list(idle.values_list("id", flat=True))).delete()
    if holds_jobs(tenant_id, person_ids):
        raise Unavailable("One of this person's jobs is still running.")


def holds_jobs(tenant_id: UUID, person_ids: Sequence[UUID]) -> bool:
    return Job.objects.filter(person_id__in=person_ids).exists()


def erase_keys(tenant_id: UUID, person_ids: Sequence[UUID]) -> None:
    if keys := _keys(tenant_id, person_ids):
        valkey.client().unlink(*keys)


def holds_keys(tenant_id: UUID, person_ids: Sequence[UUID]) -> bool:
    return bool(_keys(tenant_id, person_ids))


def _keys(tenant_id: UUID, person_ids: Sequence[UUID]) -> list[bytes]:
    """A scan finds even the keys that nobody listed. One pattern lets one pass serve a group."""
    starts = zip(*(person_id.hex[:8] for person_id in person_ids), strict=True)
    pattern = f"mem:{tenant_id}:" + "".join(f"[{''.join(set(digits))}]" for digits in starts) + "*"
    theirs = tuple(valkey.key(tenant_id, person_id).encode() for person_id in person_ids)
    return [k for k in valkey.client().scan_iter(pattern, count=10_000) if k.startswith(theirs)]
