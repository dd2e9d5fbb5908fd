"""Times recall's graph layer with 10,000 people, 5,000 documents and 500,000 actions.

    uv run python bench/graph_speed.py HOME

The first run loads HOME, which takes minutes. Later runs only measure. The data is made up: a few
documents are far more popular than the rest, and a few people far busier.
"""

import argparse
import os
import time
from datetime import timedelta
from itertools import product

import numpy as np

from memory_site import cli

PEOPLE, DOCUMENTS, ACTIONS = 10_000, 5_000, 500_000
SUBJECTS = """expense travel leave payroll laptop visa pension parking invoice refund shipping
insurance training badge printer contract 报销 差旅 年假 工资 发票 社保 合同 培训 采购""".split()  # noqa: SIM905
ASPECTS = "policy claims limits approval forms deadlines 流程 标准 申请 查询".split()  # noqa: SIM905
PLACES = """London Berlin Austin Tokyo Sydney Lagos Lima Oslo Delhi Cairo
北京 上海 杭州 深圳 成都 武汉 西安 南京 厦门 青岛""".split()  # noqa: SIM905
TITLES = [" ".join(words) for words in product(SUBJECTS, ASPECTS, PLACES)][:DOCUMENTS]
TYPES = {"asked": 0.55, "clicked": 0.25, "applied": 0.1, "confirmed": 0.07, "dismissed": 0.03}
INSERT = """
    INSERT INTO graph_action (id, tenant_id, actor, person_id, knowledge_id, type, at)
    SELECT gen_random_uuid(), %s, 'bench', *
    FROM unnest(%s::uuid[], %s::uuid[], %s::text[], %s::timestamptz[])
"""


def popular(rng, size):
    """Documents' numbers, by Zipf's law."""
    odds = 1 / np.arange(1, DOCUMENTS + 1)
    return rng.choice(DOCUMENTS, size, p=odds / odds.sum())


def add_documents(rng):
    from graph import catalogue

    related = np.hstack(
        [popular(rng, (DOCUMENTS, 1)), rng.integers(DOCUMENTS, size=(DOCUMENTS, 3))]
    )
    catalogue.save(
        catalogue.Document(f"d{n}", title, related=[f"d{other}" for other in related[n]])
        for n, title in enumerate(TITLES)
    )


def add_people(tenant):
    from consent.models import ALL, ConsentRecord
    from core.sealing import new_key
    from identity.models import Person, TenantKey, wrapper

    wrapping = TenantKey.objects.filter(tenant=tenant).latest("id")
    people = [Person(wrapped_by=wrapping) for _ in range(PEOPLE)]
    for person in people:
        person.main_id = person.id
        person.key = wrapper(wrapping.id).seal(new_key(), person.id.bytes, b"key")
    Person.objects.bulk_create(people)
    ConsentRecord.objects.bulk_create(
        ConsentRecord(person=person, category=ALL, granted=True, method="api") for person in people
    )
    return [person.id for person in people]


def add_actions(tenant, person_ids, rng):
    from django.db import connection
    from django.utils import timezone

    from graph import changes
    from graph.models import Knowledge

    ids, now = dict(Knowledge.objects.values_list("key", "id")), timezone.now()
    busyness = rng.lognormal(0, 0.8, PEOPLE)
    who = np.repeat(range(PEOPLE), 1 + rng.multinomial(ACTIONS - PEOPLE, busyness / busyness.sum()))
    columns = [
        [person_ids[n] for n in who],
        [ids[f"d{n}"] for n in popular(rng, ACTIONS)],
        rng.choice(list(TYPES), ACTIONS, p=list(TYPES.values())).tolist(),
        [now - timedelta(days=days) for days in rng.uniform(0, 150, ACTIONS)],
    ]
    with connection.cursor() as cursor:
        cursor.execute(INSERT, [tenant.id, *columns])
    changes.note_people(person_ids)


def load():
    """Each step is skipped if it is done, so a load that was cut short goes on."""
    from django.db import connections

    from graph import catalogue
    from graph.models import Action
    from identity import tenants
    from identity.models import Tenant

    tenant = Tenant.objects.filter(name="bench").first() or tenants.create("bench")
    with tenant.scope():
        if not Action.objects.exists():
            rng = np.random.default_rng(1)
            add_documents(rng)
            add_actions(tenant, add_people(tenant), rng)
    catalogue.reembed(tenant)
    with connections["owner"].cursor() as cursor:
        cursor.execute("ANALYZE")
    return tenant


def measure(tenant, warming, recalls):
    """The layer alone, from its first statement to its suggestions, for people drawn at random."""
    from django.conf import settings

    from consent.models import CATEGORIES
    from graph import bolt, layer
    from identity.models import Person
    from profiles import embedding

    with tenant.scope():
        person_ids = list(Person.objects.order_by("id").values_list("id", flat=True))
    rng = np.random.default_rng(2)
    queries = [f"I have a question about {TITLES[n]}" for n in rng.integers(DOCUMENTS, size=200)]
    vectors = embedding.for_recall().embed(queries)
    # Every answer is waited for, or the deadline would hide how slow the slow ones are.
    deadline, settings.GRAPH_DEADLINE, bolt.PATIENCE = 1000 * settings.GRAPH_DEADLINE, 60, 60
    layer.warm_up(tenant.id)
    times, counts = [], []
    for turn, who in enumerate(rng.integers(PEOPLE, size=warming + recalls)):
        asked = queries[turn % len(queries)], vectors[turn % len(queries)]
        start = time.perf_counter()
        found = layer.begin(tenant.id, {person_ids[who]: CATEGORIES}, *asked).collect()
        times.append(1000 * (time.perf_counter() - start))
        if found is None:
            raise SystemExit("The layer gave no answer.")
        counts.append(len(found))
    for name, part in [("warming", slice(warming)), ("warm", slice(warming, None))]:
        median, p95, p99 = np.percentile(times[part], [50, 95, 99])
        print(
            f"{name:8}{len(times[part]):6} recalls: median {median:.1f} ms, p95 {p95:.1f}, "
            f"p99 {p99:.1f}; {sum(each > deadline for each in times[part])} late; "
            f"{np.mean(counts[part]):.1f} suggestions each"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    parser.add_argument("--warming", type=int, default=2000, help="recalls while Java compiles")
    parser.add_argument("--recalls", type=int, default=2000)
    options = parser.parse_args()
    os.environ |= {"KEEPWELL_HOME": options.home, "DJANGO_SETTINGS_MODULE": "memory_site.settings"}
    with cli.ready():
        from graph import bolt, cypher, projection
        from memory_site import graph_server

        tenant = load()
        with graph_server.running():
            bolt.read(tenant.id, cypher.STEP, 120)
            start = time.perf_counter()
            projection.catch_up(tenant)
            count = "MATCH (:User {tenant: $q.tenant})-[:DID]->() RETURN count(*)"
            took, [[actions]] = time.perf_counter() - start, bolt.read(tenant.id, count, 120)
            print(f"Neo4j holds {actions:,} actions, after {took:.0f} s of catching up.")
            measure(tenant, options.warming, options.recalls)


if __name__ == "__main__":
    main()
