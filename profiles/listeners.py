from uuid import UUID

from consent.decisions import withdrawn
from consent.models import CATEGORIES
from core import events
from identity import linking, tenants
from identity.groups import Group
from profiles import archiving, deleting, fields, profile_cache, settling
from profiles.guards import only_allowed
from profiles.models import Memory

events.happened.listen(archiving.follow)
tenants.created.listen(fields.add_defaults)
linking.group_changed.listen(settling.settle)
deleting.deleted.listen(lambda group, traces: profile_cache.forget(group))


@withdrawn.listen
def delete_category(group: Group, categories: frozenset[str], before: UUID) -> None:
    earlier = Memory.objects.of(group).filter(id__lt=before)
    deleting.delete_all(group, earlier.filter(category__in=categories))
    # A memory is filed under one category, and "I borrowed for my chemo" touches two.
    allowed = (set(CATEGORIES) - categories) | {"general"}
    others = earlier.filter(field="").iterator()
    touching = [each.id for each in others if only_allowed(each.content.text, allowed)[1]]
    deleting.delete_all(group, earlier.filter(id__in=touching))
