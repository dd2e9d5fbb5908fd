from typing import Any

from django.core.management.base import CommandParser

from core.commands import KeepwellCommand
from identity import staff, tenants
from identity.models import Membership


class Command(KeepwellCommand):
    help = "Create a console login, or reset one."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="make a login, and print its password once")
        create.add_argument("name")
        create.add_argument("--tenant")
        create.add_argument("--role", choices=Membership.Role.values, default="admin")
        reset = actions.add_parser("reset", help="give a new password, and drop the authenticator")
        reset.add_argument("name")

    def handle(self, action: str, name: str, **options: Any) -> str:
        if action == "reset":
            return f"Username: {name}\nPassword: {staff.reset(name)}"
        tenant = tenants.named(options["tenant"])
        with tenant.scope():
            password = staff.add(name, options["role"])
        if not password:
            return f"{name} can now also work in {tenant}, with the same password."
        return f"Username: {name}\nPassword: {password}"
