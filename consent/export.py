"""Everything held about one person."""

from typing import Any

from django.utils import timezone

from consent import registry
from core import events
from identity.groups import Group


def export(group: Group) -> dict[str, Any]:
    events.record("person.exported", group.own.id)
    head = {"format": "keepwell", "version": 1, "exported_at": timezone.now()}
    parts = {name: list(rows(group)) for name, rows in registry.sections.items()}
    return head | {"person_id": group.id} | parts
