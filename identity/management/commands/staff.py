from typing import Any

from django.core.management.base import CommandParser

from core.commands import KeepwellCommand
from identity import staff, tenants
from identity.models import Membership


class Command(KeepwellCommand):
    help = "Create a console login."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="make a login, and print its password once")
        create.add_argument("name")
        create.add_argument("--tenant")
        create.add_argument("--role", choices=Membership.Role.values, default="admin")

    def handle(self, name: str, role: str, **options: Any) -> str:
        tenant = tenants.named(options["tenant"])
        with tenant.scope():
            password = staff.add(name, role)
        if not password:
            return f"{name} can now also work in {tenant}, with the same password."
        return f"Username: {name}\nPassword: {password}"
