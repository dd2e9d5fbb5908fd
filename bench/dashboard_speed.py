"""How long each dashboard page takes for a large person in a large tenant.

    uv run python bench/dashboard_speed.py [--items 10000] [--people 100000]

Half of the items are memories and half are messages, in English and Chinese. Pages are timed
through the WSGI application, on stores of the run's own.
"""

import argparse
import os
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from datetime import timedelta
from itertools import cycle
from typing import Any

import httpx

from memory_site import cli

STORES = ("DATABASE_URL", "MIGRATE_DATABASE_URL", "REDIS_URL", "NEO4J_URL")
WORDINGS = ("I like the tea from garden {} in the hills.", "我喜欢山上第{}号茶园的茶。")
BATCH = 1000
ROUNDS = 9


def fill(items: int, others: int) -> str:
    """Returns a link to the person's dashboard."""
    from django.db import connections
    from django.utils import timezone

    from consent import standing
    from conversations import storing
    from dashboard import visits
    from graph import catalogue
    from graph.models import Action
    from identity import api_keys, people, references, tenants
    from identity.models import Person
    from profiles import remembering
    from profiles.drafts import Draft
    from profiles.models import Content

    now, kinds = timezone.now(), cycle(["preference", "fact", "temporary", "constraint", "fact"])
    with tenants.create("bench").scope():
        group = people.find_or_create(references.parse("user:1"))
        allowed = standing.to_write(group)
        for start in range(0, items // 2, BATCH):
            numbers = range(start, min(start + BATCH, items // 2))
            said = [(n, WORDINGS[n % 2].format(n), now - timedelta(hours=n)) for n in numbers]
            messages = [
                storing.Incoming("user", t, at=at, session=f"s{n // 10}") for n, t, at in said
            ]
            storing.store(group, messages, start="caller")
            drafts = [(Draft(Content(t, t), next(kinds), "general"), at) for _, t, at in said]
            heard = [remembering.Heard(*each, message_id=group.id) for each in drafts]
            remembering.remember(group, heard, allowed)
        catalogue.save([catalogue.Document("tea", "Brewing tea")])
        tea = catalogue.get("tea")
        Action.objects.bulk_create(
            Action(person=group.own, type="asked", knowledge=tea) for _ in range(items // 10)
        )
        crowd = [Person() for _ in range(others)]
        for person in crowd:
            person.main_id = person.id
        Person.objects.bulk_create(crowd, BATCH)
        url = visits.invite(group, api_keys.issue("bench")[0], "http://localhost").url
    with connections["owner"].cursor() as cursor:
        # Rows as wide as embedded ones, without the minutes that embedding would take.
        cursor.execute("SELECT set_config('keepwell.tenant', %s, false)", [str(group.tenant.id)])
        for table in "profiles_memory", "conversations_message":
            cursor.execute(f"UPDATE {table} SET vectors = %s", [os.urandom(413)])
        cursor.execute("VACUUM ANALYZE")
    return url


def measure(url: str) -> None:
    from memory_site.wsgi import application

    transport = httpx.WSGITransport(application)
    http = httpx.Client(transport=transport, base_url="http://localhost", follow_redirects=True)

    def post(path: str, **form: Any) -> httpx.Response:
        return http.post(path, data=form | {"csrfmiddlewaretoken": http.cookies["csrftoken"]})

    def first(pattern: str, path: str) -> str:
        return re.findall(f"/me/{pattern}/[-0-9a-f]+/", http.get(path).text)[0]

    http.get(url)
    post(url)
    item, talk = first("items", "/me/"), first("conversations", "/me/conversations/")
    paths = ["/me/", "/me/saved/fact/?page=40", item, "/me/conversations/", talk, f"{talk}delete/"]
    paths += ["/me/activity/", "/me/privacy/", "/me/privacy/erase/"]
    for path in paths:
        report(re.sub(r"[-0-9a-f]{36}", "ID", path), lambda path=path: http.get(path))
    for words in "tea", "茶园", "nothing":
        report(f"search: {words}", lambda words=words: post("/me/search/", words=words))


def report(name: str, request: Callable[..., httpx.Response]) -> None:
    seconds, cpu = [], time.process_time()
    for _ in range(ROUNDS):
        start = time.perf_counter()
        request().raise_for_status()
        seconds.append(time.perf_counter() - start)
    python = (time.process_time() - cpu) / ROUNDS
    print(
        f"{statistics.median(seconds) * 1000:6.0f} ms, {python * 1000:4.0f} in Python  {name}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000)
    parser.add_argument("--people", type=int, default=100_000)
    options = parser.parse_args()
    for name in (*STORES, "KEEPWELL_PUBLIC_URL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"KEEPWELL_HOME": home, "DJANGO_SETTINGS_MODULE": "memory_site.settings"}
        with cli.ready():
            measure(fill(options.items, options.people))


if __name__ == "__main__":
    main()
