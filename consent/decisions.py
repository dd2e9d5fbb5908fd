"""Granting, withdrawing and pausing. Each holds from the next request, in every process."""

from uuid import UUID

from consent.models import ALL, CATEGORIES, ConsentRecord
from core import events, jobs, tenancy
from core.hooks import Hook
from core.models import Job
from identity import people
from identity.groups import Group, touch

#: Delete what the locked group's members hold of these categories, in rows with ids before this.
withdrawn: Hook[[Group, frozenset[str], UUID]] = Hook()


def decide(
    group: Group, category: str, granted: bool, *, method: str = "api", **notice: str
) -> ConsentRecord:
    """Record a decision for every member that the caller speaks for. The group must be locked."""
    records = {}
    for member in group.members:
        records[member.id] = ConsentRecord.objects.create(
            person=member,
            category=category,
            granted=granted,
            method=method,
            actor=tenancy.current().actor,
            **notice,
        )
        if granted and member.not_before:
            member.not_before = None
            member.save(update_fields=["not_before"])
        touch(member, rewrite=True)
        action = "consent.granted" if granted else "consent.withdrawn"
        events.record(action, member.id, [records[member.id].id], category=category)
    record = records[group.own.id]
    if not granted:
        jobs.enqueue("consent.purge", group.own.id, start="here", record=str(record.id))
    return record


@jobs.handles("consent.purge", attempts=None)
def purge(job: Job) -> None:
    if job.person_id and (group := people.find(job.person_id, lock=True)):
        record = ConsentRecord.objects.get(id=job.arguments["record"])
        categories = CATEGORIES if record.category == ALL else [record.category]
        withdrawn.fire(group, frozenset(categories), record.id)


def pause(group: Group, paused: bool) -> None:
    """While paused, what is saved is kept, but neither used nor added to."""
    for member in group.members:
        member.paused = paused
        member.save(update_fields=["paused"])
        touch(member, rewrite=True)
        events.record("person.paused" if paused else "person.resumed", member.id)
