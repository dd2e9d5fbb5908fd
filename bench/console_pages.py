"""How long each console page takes, for a person with 10,000 memories among 100,000 people.

    uv run python -m bench.console_pages

Pages are timed through the WSGI application, on stores of the run's own.
"""

import os
import statistics
import time
from functools import partial
from itertools import cycle

from bench.served import new_home
from memory_site import cli

MEMORIES, PEOPLE, ROUNDS = 10_000, 100_000, 5
CROWD = """
    WITH crowd AS (
        INSERT INTO identity_person
        SELECT member.* FROM identity_person model,
            LATERAL (SELECT gen_random_uuid() AS id, n FROM generate_series(1, %(people)s) n) fresh,
            jsonb_populate_record(model, jsonb_build_object(
                'id', fresh.id, 'main_id', fresh.id, 'created_at', now() - n * interval '1 second'
            )) member
        WHERE model.id = %(person)s RETURNING id, tenant_id
    ), named AS (
        INSERT INTO identity_identifier (id, tenant_id, person_id, kind, value, lookup, verified)
        SELECT id, tenant_id, id, 'crm', '', uuid_send(id), false FROM crowd
    )
    INSERT INTO identity_auditentry (id, tenant_id, at, action, actor, person_id, ids, detail,
        reading, position, digest)
    SELECT id, tenant_id, now(), 'person.recalled', 'system', id, '{}', '{}', true,
        -row_number() OVER (), '' FROM crowd
"""


def enlarge(tenant, person_id):
    from django.db import connection, connections

    from consent import standing
    from identity import people
    from profiles import remembering
    from profiles.drafts import Draft
    from profiles.models import Content, Memory

    kinds = cycle(["preference", "fact", "temporary"])
    with tenant.scope(), connection.cursor() as cursor:
        group = people.get(person_id, lock=True)
        allowed, at = standing.to_write(group), group.own.created_at
        for start in range(0, MEMORIES, 500):
            texts = (f"I like the tea from garden {n}" for n in range(start, start + 500))
            drafts = (Draft(Content(text, text), next(kinds), "general") for text in texts)
            heard = [remembering.Heard(draft, at, message_id=group.id) for draft in drafts]
            remembering.remember(group, heard, allowed)
        # As wide as embedded rows, without the minutes that embedding would take.
        Memory.objects.filter(vectors=None).update(vectors=os.urandom(413))
        cursor.execute(CROWD, {"people": PEOPLE, "person": person_id})
    with connections["owner"].cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def milliseconds(request):
    start = time.perf_counter()
    request()
    return 1000 * (time.perf_counter() - start)


def measure():
    from tests.agent import Agent
    from tests.console.scene import PAGES, furnish
    from tests.staff import Staff

    agent = Agent.of_new_tenant()
    admin = Staff(agent)
    ids = furnish(agent)
    enlarge(agent.tenant, ids["person_id"])
    admin.sign_in()
    admin.reveal()
    paths = {name: route.format(**ids) for name, route in PAGES.items()}
    paths |= {f"person {view}": f"{paths['person']}?show={view}" for view in ("history", "current")}
    paths["audit by staff"] = "audit/?show=staff"
    requests = {name: partial(admin.get, path) for name, path in paths.items()}
    requests["find a bare value"] = partial(admin.post, "people/find/", person="nobody")
    trial = {"query": "tea", "expected": "garden 7", "threshold": 0, "limit": 10, "budget": 800}
    requests["sandbox trial"] = partial(admin.post, paths["sandbox"], **trial)
    print(f"{'page':20}{'first ms':>10}{'median':>10}{'least':>10}")
    for name, request in requests.items():
        first, *rest = (milliseconds(request) for _ in range(ROUNDS + 1))
        print(f"{name:20}{first:10.0f}{statistics.median(rest):10.0f}{min(rest):10.0f}", flush=True)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "memory_site.settings"
    with new_home(), cli.ready():
        measure()
