"""What a person's consent records allow right now."""

from collections.abc import Iterable
from uuid import UUID

from consent.models import ALL, CATEGORIES, ConsentRecord
from core import tenancy
from core.errors import Forbidden
from identity.groups import Group, touch

#: The categories that are allowed, each with the id of the record that allows it.
Grants = dict[str, UUID]


def grants(group: Group) -> dict[UUID, Grants]:
    """Each member's grants. A link never widens them: one member's withdrawal binds the rest.

    A cookie's binds only itself, since a stranger at the same laptop may have made it.
    """
    records = list(ConsentRecord.objects.filter(person__in=group.everyone).order_by("at", "id"))
    latest = {
        member.id: _latest(each for each in records if each.person_id == member.id)
        for member in group.everyone
    }
    withdrawn = {
        category
        for member in group.everyone
        for category, record in latest[member.id].items()
        if not (record.granted or member.weak)
    }
    return {
        person_id: {
            category: record.id
            for category, record in own.items()
            if record.granted and category not in withdrawn
        }
        for person_id, own in latest.items()
    }


def _latest(records: Iterable[ConsentRecord]) -> dict[str, ConsentRecord]:
    latest = {}
    for record in sorted(records, key=lambda record: record.method != ConsentRecord.ASSERTED):
        for category in CATEGORIES if record.category == ALL else [record.category]:
            latest[category] = record
    return latest


def to_write(group: Group) -> Grants:
    """What may be stored under the caller's identifier. Refuses if nothing may."""
    if group.paused:
        raise Forbidden("This person has paused saving.", code="paused")
    own = ConsentRecord.objects.filter(person=group.own)
    if not (group.tenant.policy.consent_required or own.filter(category=ALL).exists()):
        own.create(
            person=group.own,
            category=ALL,
            granted=True,
            method=ConsentRecord.ASSERTED,
            actor=tenancy.current().actor,
        )
        touch(group.own, rewrite=True)
    if allowed := grants(group)[group.own.id]:
        return allowed
    raise Forbidden("This person has not consented. POST /api/v1/consents.", code="no_consent")


def require(allowed: Grants, category: str) -> UUID:
    if category not in allowed:
        raise Forbidden(f"This person has not consented to {category} data.", code="no_consent")
    return allowed[category]
