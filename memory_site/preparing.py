"""Brings a database up to this version, and refuses one that is not safe to serve."""

import os

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import ProgrammingError, connection, connections
from django.db.migrations.executor import MigrationExecutor

from core import row_security
from identity import root_key, tenants
from identity.models import Tenant
from memory_site.local.home import sync_folder, write_privately

MIGRATION_LOCK = 0x6B77


def prepare() -> None:
    row_security.refuse_a_role_that_bypasses()
    owner = connections["owner"]
    with owner.cursor() as cursor:
        # Two nodes may start at once.
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        _migrate()
        _ensure_root_key()
    finally:
        with owner.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
        owner.close()
        connection.close()


def _migrate() -> None:
    executor = MigrationExecutor(connections["owner"])
    try:
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
        else:
            row_security.secure("owner")  # in case the last start was cut short
    except ProgrammingError as error:
        raise ImproperlyConfigured(
            f"The database could not be migrated: {error}\nMIGRATE_DATABASE_URL must name a role "
            "that owns it, and a superuser must have run CREATE EXTENSION vector in it."
        ) from error


def _ensure_root_key() -> None:
    """A new key is only ever made over an empty database."""
    if not (root_key.exists() or Tenant.objects.exists()):
        settings.ROOT_KEY_FILE.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_privately(settings.ROOT_KEY_FILE, root_key.generate())
        with settings.ROOT_KEY_FILE.open() as file:
            os.fsync(file.fileno())
        sync_folder(settings.ROOT_KEY_FILE.parent)
    tenants.check_root_key()
