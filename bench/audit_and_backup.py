"""Times the audit trail of a busy tenant, and then a rotation, a backup and a restore of it.

usage: uv run python -m bench.audit_and_backup [RECALLS] [PEOPLE]
"""

import random
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from statistics import median
from uuid import uuid4

from bench.scratch import scratch_home

ITEMS_A_RECALL, RECALLS_A_BATCH, LARGE_PERSON = 12, 200, 10_000


def show(name: str, work: Callable[[], object], times: int = 1) -> None:
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    print(f"{name}: {median(seconds) * 1000:,.1f} ms", flush=True)


def main(recalls: int = 50_000, people_count: int = 5000) -> None:
    from django.conf import settings
    from django.db import connection, connections
    from django.utils import timezone

    from core import events
    from identity import api_keys, people, rotation, tenants
    from identity.audit import chain, reads, sightings, trail
    from identity.models import Person, TenantKey, wrapper
    from identity.references import Name
    from memory_site.backups import restoring, saving

    tenant, rng = tenants.create("bench"), random.Random(0)
    with tenant.scope():
        actors = [api_keys.issue(name)[0].actor for name in "ab"]
        large, key = people.find_or_create(Name("user", "large")), TenantKey.objects.get()
        crowd = [Person(main_id=uuid4(), wrapped_by=key) for _ in range(people_count)]
        for person in crowd:
            person.key = wrapper(key.id).seal(rng.randbytes(32), person.id.bytes, b"key")
        Person.objects.bulk_create(crowd, batch_size=1000)
    items = {person.id: [uuid4() for _ in range(20)] for person in crowd}
    items[large.id] = [uuid4() for _ in range(LARGE_PERSON)]

    noting = flushing = 0.0
    for _ in range(recalls // RECALLS_A_BATCH):
        with reads._flushing:  # so that its thread leaves the batch to be timed here
            for turn in range(RECALLS_A_BATCH):
                person_id = rng.choice(crowd).id if turn % 5 else large.id
                ids, actor = tuple(rng.sample(items[person_id], ITEMS_A_RECALL)), rng.choice(actors)
                start = time.thread_time()
                events.was_read.fire(
                    events.Event("person.recalled", tenant.id, actor, person_id, ids)
                )
                noting += time.thread_time() - start
        start = time.process_time()
        reads.flush()
        flushing += time.process_time() - start
    print(f"On a recall's path: {noting / recalls * 1e6:.1f} µs")
    print(f"In the web process's thread, a recall: {flushing / recalls * 1e6:.0f} µs")
    with connections["owner"].cursor() as cursor:
        cursor.execute("ANALYZE")
        cursor.execute("SELECT pg_total_relation_size('identity_auditentry')")
        print(f"In PostgreSQL, a recall's entry: {cursor.fetchone()[0] / recalls:.0f} bytes")

    theirs, now = items[large.id], timezone.now()
    with tenant.scope():
        show("Readers of a person", partial(trail.readers_of_person, large), 9)
        show("Readers of 50 items", partial(trail.readers_of_items, theirs[:50]), 9)
        show("Readers of 10,000 items", partial(trail.readers_of_items, theirs), 3)
        show("A person's latest entries", lambda: list(trail.about(large, reading=True)[:50]), 9)
        written = trail.written_by(actors[0], now - timedelta(days=1), now)
        show("What a key wrote", lambda: list(written[:50]), 9)
        show("Tracing a mark", partial(sightings.trace, tenant.mark(theirs[0], actors[0])), 9)
    show(f"Verifying {recalls:,} entries", partial(chain.verify, tenant))
    rotation.GRACE = 0
    show(f"Rewrapping {people_count:,} people", partial(rotation.rotate, tenant))
    folder = settings.HOME / "backups"
    show("Backup", partial(saving.back_up, folder, folder / "keys.json"))
    (path,) = folder.glob("*.zip")
    print(f"Backup size: {path.stat().st_size / 1e6:.0f} MB")
    connection.close()
    with connections["owner"].cursor() as cursor:  # The audit thread's, which a restore refuses.
        cursor.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = %s",
            [settings.DATABASES["default"]["USER"]],
        )
    show("Restore", partial(restoring.restore, path, folder / "keys.json", replace=True))


if __name__ == "__main__":
    with scratch_home():
        main(*map(int, sys.argv[1:]))
