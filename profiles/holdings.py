from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from consent import registry
from identity.groups import Group
from profiles import reading
from profiles.models import Deletion, Memory, Revision, Statement


def memories(group: Group) -> Iterator[dict[str, Any]]:
    statements, revisions = defaultdict(list), defaultdict(list)
    for each in Statement.objects.of(group).order_by("id"):
        shown = ("message_id", "source", "said_at", "since", "until", "corrected")
        statements[each.memory_id].append(each.content | {n: getattr(each, n) for n in shown})
    for revision in Revision.objects.of(group).order_by("id"):
        change = {"action": revision.action, "at": revision.at}
        revisions[revision.memory_id].append(revision.unseal_json("sealed") | change)
    for memory in Memory.objects.of(group).order_by("id"):
        yield reading.present(memory, group.tenant.policy) | {
            "person_id": memory.person_id,
            "consent_id": memory.consent_id,
            "statements": statements[memory.id],
            "revisions": revisions[memory.id],
        }


registry.erase_rows(Memory, Statement, Revision, Deletion)
registry.sections["memories"] = memories
