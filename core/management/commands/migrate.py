from typing import Any

from django.core.management.commands import migrate


class Command(migrate.Command):
    """Migrates as the tables' owner: the app's own role may not change them."""

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options | {"database": "owner"})
