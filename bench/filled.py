"""A home with people of every size in it. It is filled once, and can be kept for the next run."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles

from bench import suites

MODEL_MESSAGES = 1000
MESSAGES_AT_ONCE = 20_000


@dataclass(frozen=True)
class Cohort:
    """So many people, with so many messages each."""

    people: int
    messages: int

    @property
    def identifiers(self) -> list[str]:
        return [f"user:{self.messages}-{number}" for number in range(self.people)]


@dataclass(frozen=True)
class Filled:
    key: str
    queries: list[str]
    #: Messages that nobody in the home has said yet.
    unsaid: list[str]


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("suite", type=Path, help="a recall suite, for its messages and questions")
    parser.add_argument("--home", type=Path, help="keep the filled home here, and use it again")
    return parser


@contextmanager
def home(options: argparse.Namespace, *cohorts: Cohort) -> Iterator[Filled]:
    histories = suites.read(options.suite)
    messages = [
        replace(message, session=f"{history.number}-{message.session}")
        for history in histories
        for message in history.messages
    ]
    if len(messages) < 2 * MODEL_MESSAGES:
        sys.exit(f"The suite needs at least {2 * MODEL_MESSAGES:,} messages.")
    for name in ("DATABASE_URL", "MIGRATE_DATABASE_URL", "REDIS_URL", "NEO4J_URL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as scratch:
        path = options.home or Path(scratch)
        os.environ["KEEPWELL_HOME"] = str(path)
        # In a process of its own, which takes Django and its threads with it when it ends.
        filling = get_context("fork").Process(
            target=_fill, args=[path, messages[:MODEL_MESSAGES], cohorts]
        )
        filling.start()
        filling.join()
        if filling.exitcode:
            sys.exit(f"Could not fill {path}. If an older version made it, remove it.")
        yield Filled(
            (path / "bench.key").read_text(),
            [question.text for history in histories for question in history.questions],
            [message.text for message in messages[MODEL_MESSAGES:]],
        )


def _fill(path: Path, messages: list[suites.Message], cohorts: tuple[Cohort, ...]) -> None:
    from memory_site import cli

    os.environ["DJANGO_SETTINGS_MODULE"] = "memory_site.settings"
    with cli.ready():
        from django.db import connections

        from bench import copies
        from identity import api_keys, people, references, tenants
        from identity.models import Tenant

        tenant = Tenant.objects.filter(name="bench").first() or tenants.create("bench")
        if not (key := path / "bench.key").exists():
            copies.write_model(tenant, messages)
            with tenant.scope():
                key.write_text(api_keys.issue("bench")[1])
        copier = None
        for cohort in cohorts:
            step, everyone = max(1, MESSAGES_AT_ONCE // cohort.messages), cohort.identifiers
            for start in range(0, cohort.people, step):
                with tenant.scope():
                    batch = everyone[start : start + step]
                    if not people.find(references.parse(batch[-1])):
                        print(f"Filling {len(batch)} of {cohort.messages:,}", file=sys.stderr)
                        copier = copier or copies.Copier()
                        new = [each for each in batch if not people.find(references.parse(each))]
                        copier.add(new, cohort.messages)
        if copier:
            connections["owner"].cursor().execute("VACUUM ANALYZE")


def percentiles(seconds: list[float]) -> str:
    """p50 and p95, as two cells of a table."""
    p95 = quantiles(seconds, n=20, method="inclusive")[-1]
    return f"{median(seconds) * 1000:,.1f} ms | {p95 * 1000:,.1f} ms"
