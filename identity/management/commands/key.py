from typing import Any

from django.core.management.base import CommandParser

from core.commands import KeepwellCommand
from core.errors import NotFound
from identity import api_keys, tenants
from identity.models import ApiKey


class Command(KeepwellCommand):
    help = "Create, list or revoke API keys."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="make a key, and print it once")
        create.add_argument("name", help="the app that will use it; people see this name")
        create.add_argument("--scopes", default="read,write", help="any of read,write,admin")
        revoke = actions.add_parser("revoke", help="stop a key from working")
        revoke.add_argument("key", help="the key, or its start as `key list` shows it")
        for action in (create, revoke, actions.add_parser("list", help="print a tenant's keys")):
            action.add_argument("--tenant")

    def handle(self, action: str, **options: Any) -> str:
        tenant = tenants.named(options["tenant"])
        keys = tenant.api_keys.filter(revoked_at=None).order_by("id")
        with tenant.scope():
            if action == "create":
                return api_keys.issue(options["name"][:100], options["scopes"].split(","))[1]
            if action == "list":
                return "\n".join(f"{key.hint}\t{','.join(key.scopes)}\t{key.name}" for key in keys)
            try:
                key = keys.get(hint=options["key"][:9])
            except ApiKey.DoesNotExist:
                raise NotFound(f"{tenant} has no live key that starts so.") from None
            api_keys.revoke(key)
            return f"Revoked {key}."
