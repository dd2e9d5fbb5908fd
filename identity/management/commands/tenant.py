from typing import Any

from django.core.management.base import CommandParser

from core.commands import KeepwellCommand
from identity import api_keys, tenants
from identity.models import Tenant
from identity.policy import PRESETS


class Command(KeepwellCommand):
    help = "Create or list tenants."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="make a tenant, and print a full-scope API key")
        create.add_argument("name")
        create.add_argument("--preset", choices=PRESETS, default="standard")
        actions.add_parser("list", help="print each tenant's name and preset")

    def handle(self, action: str, **options: Any) -> str:
        if action == "list":
            return "\n".join(f"{each}\t{each.preset}" for each in Tenant.objects.order_by("name"))
        with tenants.create(options["name"], options["preset"]).scope():
            return api_keys.issue("first key")[1]
