"""Forgetting a person: the key goes first, then a job clears every store."""

from typing import Any
from uuid import UUID

from django.utils import timezone

from consent import registry
from core import events, jobs
from core.models import Job
from identity.groups import Group, touch
from identity.models import ErasedIdentifier, Identifier, Person


def forget(group: Group) -> dict[str, Any]:
    """Make the locked group unreadable in this transaction, and promise the rest."""
    now = timezone.now()
    identifiers = Identifier.objects.of(group)
    ErasedIdentifier.objects.bulk_create(
        [ErasedIdentifier(lookup=each.lookup, erased_at=now) for each in identifiers],
        update_conflicts=True,
        unique_fields=["tenant_id", "lookup"],
        update_fields=["erased_at"],
    )
    identifiers.delete()
    for member in group.members:
        touch(member, rewrite=True)
        events.record("person.erased", member.id)
    ids = [member.id for member in group.members]
    Person.objects.filter(id__in=ids).update(
        status=Person.Status.DELETED, key=None, wrapped_by=None, zone=None
    )
    job = jobs.enqueue("erasure.clear", start="here", people=[str(each) for each in ids])
    return {"id": job.id, "erased_at": now}


@jobs.handles("erasure.clear", attempts=None)
def clear(job: Job) -> None:
    ids = [UUID(each) for each in job.arguments["people"]]
    for table in registry.tables.values():
        rows = table.rows(ids)
        if table.scrub:
            table.scrub(rows)
        else:
            # One statement a table: foreign keys are checked at commit, when all are gone.
            rows._raw_delete(rows.db)
    Person.objects.filter(id__in=ids).delete()
    for store in registry.stores.values():
        store.erase(job.tenant_id, ids)
    Job.objects.filter(id=job.id).update(arguments={})
