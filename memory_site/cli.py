"""The `keepwell` command: Django's management commands, with the local stores up around them."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, find_commands, load_command_class
from django.db import OperationalError

from memory_site.local import stores
from memory_site.local.home import Home, LocalError
from memory_site.local.supervisor import Supervisor

APPS = (
    "memory_site",
    "identity",
    "interop",
    "recall",
    "profiles",
    "graph",
    "consent",
    "operations",
)
NODES = {
    "web": "Answer requests, as one node of several.",
    "worker": "Do background work, as one node of several.",
    "scheduler": "Start the work that comes round on a clock. Run one.",
}
#: These need no store, or must not start one.
WITHOUT_STORES = {"doctor", "help", "check", "compilemessages", "makemessages"}
WITHOUT_STORES |= {"spectacular", "version", "--version", "archive keygen", "archive open"}
#: These look after the database's schema themselves.
WITHOUT_PREPARING = {"migrate", "makemigrations", "showmigrations", "sqlmigrate", "restore"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memory_site.settings")
    name, *arguments = sys.argv[1:] or ["--help"]
    name = name if name.startswith("-") else name.replace("-", "_")
    try:
        if name in ("-h", "--help"):
            print(_usage())
        elif name == "serve":
            from memory_site import serve

            serve.main(arguments)
        elif name in NODES:
            from memory_site import nodes

            nodes.main(name, NODES[name], arguments)
        else:
            with ExitStack() as stack:
                offline = WITHOUT_STORES & {name, " ".join([name, *arguments[:1]])}
                if not offline and {"-h", "--help"}.isdisjoint(arguments):
                    stack.enter_context(ready(prepare=name not in WITHOUT_PREPARING))
                execute_from_command_line([Path(sys.argv[0]).name, name, *arguments])
    except (LocalError, ImproperlyConfigured) as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"PostgreSQL is not answering: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


@contextmanager
def ready(*, prepare: bool = True) -> Iterator[Supervisor]:
    """Django, set up on running stores. Settings read the stores' URLs, so those start first."""
    import django

    local = {"postgres": not os.getenv("DATABASE_URL"), "valkey": not os.getenv("REDIS_URL")}
    with stores.running(Home.from_env(), **local) as supervisor:
        django.setup()
        if prepare:
            from memory_site import preparing

            preparing.prepare()
        yield supervisor
        from identity.audit import reads

        reads.flush()  # while PostgreSQL is still up


def _usage() -> str:
    import django

    django.setup()
    commands = {"serve": "Start the stores, the web server, the worker and the scheduler."} | NODES
    for app in APPS:
        spec = find_spec(app)
        assert spec and spec.origin
        for name in sorted(find_commands(str(Path(spec.origin).parent / "management"))):
            commands[name.replace("_", "-")] = load_command_class(app, name).help
    lines = [f"  {name:16}{text}" for name, text in commands.items()]
    return "\n".join(["usage: keepwell COMMAND [--help]", "", *lines])
