"""Brings a database up to this version, and refuses one that is not safe to serve."""

from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import ProgrammingError, connection, connections
from django.db.migrations.executor import MigrationExecutor

from core import row_security
from core.sealing import new_key
from identity import root_key, rotation
from identity.models import Tenant

MIGRATION_LOCK = 0x6B77
#: A table that stands from the commit of a backup's data until the ledger has been replayed.
RESTORING = "keepwell_restoring"


def prepare() -> None:
    row_security.refuse_a_role_that_bypasses()
    owner = connections["owner"]
    with owner.cursor() as cursor:
        # Two nodes may start at once.
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        if is_restoring():
            raise ImproperlyConfigured(
                "A restore has not finished, so this database may hold people who were erased. "
                "Run `keepwell restore` again."
            )
        migrate()
        _ensure_root_key()
    finally:
        with owner.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
        owner.close()
        connection.close()


def is_restoring() -> bool:
    return RESTORING in connections["owner"].introspection.table_names()


def migrate() -> None:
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
        root_key.save(new_key())
    rotation.check_root_key()
