"""Django on stores of a measurement's own, which go when it ends."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from memory_site import cli


@contextmanager
def scratch_home() -> Iterator[None]:
    for name in ("DATABASE_URL", "MIGRATE_DATABASE_URL", "REDIS_URL", "NEO4J_URL"):
        os.environ.pop(name, None)
    os.environ["DJANGO_SETTINGS_MODULE"] = "memory_site.settings"
    with tempfile.TemporaryDirectory() as os.environ["KEEPWELL_HOME"], cli.ready():
        yield
