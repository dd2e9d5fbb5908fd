"""What is done again after a restore."""

from core import ledger
from core.ledger import Entry
from identity import api_keys, linking, people
from identity.groups import Group
from identity.models import ApiKey


def group_of(entry: Entry) -> Group | None:
    """The locked group of the member that an entry is about, if the backup has them."""
    return people.find(entry.person_id, lock=True) if entry.person_id else None


@ledger.redoes("key.revoked")
def revoke(entry: Entry) -> None:
    for key in ApiKey.objects.filter(id__in=entry.ids):
        api_keys.revoke(key)


@ledger.redoes("person.unlinked")
def unlink(entry: Entry) -> None:
    if group := group_of(entry):
        linking.unlink(group)


@ledger.redoes("identifier.detached")
def detach(entry: Entry) -> None:
    if group := group_of(entry):
        linking.detach(group)
