from uuid import UUID

from consent.decisions import withdrawn
from core import events
from identity import linking, tenants
from identity.groups import Group
from profiles import archiving, deleting, fields, profile_cache, settling
from profiles.models import Memory

events.happened.listen(archiving.follow)
tenants.created.listen(fields.add_defaults)
linking.group_changed.listen(settling.settle)
deleting.deleted.listen(lambda group, traces: profile_cache.forget(group))


@withdrawn.listen
def delete_category(group: Group, categories: frozenset[str], before: UUID) -> None:
    memories = Memory.objects.of(group).filter(category__in=categories, id__lt=before)
    deleting.delete_all(group, memories)
