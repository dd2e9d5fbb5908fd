"""Every REST route and client call, each in an order that leaves the next what it needs."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from typing import Any

import httpx

from bench.filled import Filled
from keepwell import Keepwell

THINGS = ("jazz", "sushi", "chess")
PROFILES = "Email,First Name,Mailing City\n" + "".join(
    f"person{number}@example.com,Ann,Leeds\n" for number in range(10)
)
CATALOGUE = "id,title\n" + "".join(f"doc{number},Leave form {number}\n" for number in range(10))


class Timer:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)

    def __call__(self, name: str, work: Callable[[], Any]) -> Any:
        began = time.perf_counter()
        result = work()
        self.seconds[name].append(time.perf_counter() - began)
        return result


class Accepting(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments: Any) -> None:
        pass


@contextmanager
def receiver() -> Iterator[str]:
    """A URL for webhooks, which servers that start meanwhile may post to."""
    os.environ["KEEPWELL_WEBHOOK_NETWORKS"] = "127.0.0.1/32"
    with HTTPServer(("127.0.0.1", 0), Accepting) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


class Tour:
    """The calls for one person. A route's `{names}` are filled in from `ids`."""

    def __init__(self, http: httpx.Client, home: Filled, person: str, timer: Timer) -> None:
        self.http, self.home, self.person, self.timer = http, home, person, timer
        self.who, self.queries = {"person": person}, iter(home.queries)
        self.client = Keepwell(str(http.base_url), home.key, timeout=600)
        self.ids = {"person_id": self.rest("POST people/lookup", self.who)["person_id"]}

    def rest(self, route: str, body: Any = None, note: str = "", **sent: Any) -> Any:
        method, path = route.split()
        url = path if path.startswith("/") else f"/api/v1/{path}"
        url = re.sub(r"{(\w+)}", lambda name: self.ids[name[1]], url)
        response = self.timer(
            f"`{route}`{note}", lambda: self.http.request(method, url, json=body, **sent)
        )
        assert response.is_success, (route, response.text)
        is_json = response.content and "json" in response.headers["Content-Type"]
        return response.json() if is_json else None

    def call(self, name: str, *arguments: Any, **options: Any) -> Any:
        def work() -> Any:
            result = getattr(self.client, name)(*arguments, **options)
            return list(result) if isinstance(result, Iterator) else result

        return self.timer(f"client `{name}`", work)

    def routes(self, hook_url: str) -> None:
        for part in self._reads, self._writes, self._mem0, self._by_client:
            for thing in THINGS:
                part(thing)
        for thing in THINGS:
            self._tenant(thing, hook_url)
        self._once()

    def _reads(self, thing: str) -> None:
        rest, who = self.rest, self.who
        rest("POST recall", who | {"query": next(self.queries)})
        rest("POST welcome", who)
        rest("POST sandbox", who | {"query": next(self.queries), "reason": "timing"})
        rest("POST probe", who | {"reason": "timing"})
        rest("POST people/lookup", who)
        rest("POST people/search", {"field": "city", "value": "Leeds"})
        rest("GET people/{person_id}")
        for part in "memories", "profile", "conversations", "consents":
            rest(f"GET people/{{person_id}}/{part}")
        rest("POST people/{person_id}/dashboard-link", {})
        rest("GET /healthz")

    def _writes(self, thing: str) -> None:
        rest, who, ids = self.rest, self.who, self.ids
        said = who | {"session": thing, "messages": [{"role": "user", "content": "Good morning."}]}
        ids["job_id"] = rest("POST messages", said)["job"]
        rest("GET jobs/{job_id}")
        said |= {"messages": [{"role": "user", "content": f"I love {thing}."}], "wait": True}
        rest("POST messages", said, ", waiting")
        ids["memory_id"] = rest("POST memories", who | {"text": f"Collects {thing} books"})["id"]
        rest("GET memories/{memory_id}")
        rest("PATCH memories/{memory_id}", {"text": f"Collects {thing} posters"})
        rest("POST memories/{memory_id}/dispute", {})
        rest("POST memories/{memory_id}/confirm", {})
        rest("GET memories/{memory_id}/history")
        rest("DELETE memories/{memory_id}")
        session = who | {"session": thing}
        rest("POST sessions/set", session | {"state": {"topic": thing}})
        rest("POST sessions/get", session)
        rest("POST sessions/end", session)
        listed = rest("GET people/{person_id}/conversations")["results"]
        ids["conversation_id"] = next(each["id"] for each in listed if each["session"] == thing)
        rest("GET conversations/{conversation_id}/messages")
        rest("DELETE conversations/{conversation_id}")
        rest("POST identifiers/link", {"identifiers": [self.person, f"cookie:{thing}"]})
        rest("POST identifiers/unlink", {"identifier": f"cookie:{thing}"})
        rest("POST consents", who | {"category": "general", "granted": True})
        rest("POST people/{person_id}/pause")
        rest("POST people/{person_id}/resume")

    def _mem0(self, thing: str) -> None:
        rest, user = self.rest, {"user_id": self.person.removeprefix("user:")}
        rest("GET /mem0/v1/ping/")
        said = user | {"messages": [{"role": "user", "content": f"I teach {thing}."}]}
        added = rest("POST /mem0/v3/memories/add/", said | {"infer": False})
        self.ids["memory_id"] = memory_id = added["results"][0]["id"]
        rest("POST /mem0/v3/memories/search/", {"filters": user, "query": next(self.queries)})
        rest("POST /mem0/v3/memories/", {"filters": user})
        rest("GET /mem0/v1/memories/{memory_id}/")
        rest("PUT /mem0/v1/memories/{memory_id}/", {"text": f"I study {thing}."})
        rest("GET /mem0/v1/memories/{memory_id}/history/")
        rest("PUT /mem0/v1/batch/", {"memories": [{"memory_id": memory_id, "text": "I paint."}]})
        rest("DELETE /mem0/v1/memories/{memory_id}/")
        added = rest("POST /mem0/v3/memories/add/", said | {"infer": False})
        rest("DELETE /mem0/v1/batch/", {"memories": [{"memory_id": added["results"][0]["id"]}]})
        rest("GET /mem0/v1/entities/")

    def _by_client(self, thing: str) -> None:
        call, person = self.call, self.person
        call("job", call("add", person, f"Is there {thing} nearby?", session=thing).job)
        call("recall", person, next(self.queries))
        call("welcome", person)
        memory_id = call("save", person, f"Writes about {thing}").id
        call("update", memory_id, f"Reads about {thing}")
        for name in "get", "dispute", "confirm", "history", "delete":
            call(name, memory_id)
        call("memories", person)
        talk = next(each for each in call("conversations", person) if each.session == thing)
        call("messages", talk.id)
        call("delete_conversation", talk.id)
        call("set_session", person, thing, {"topic": thing})
        call("link", person, f"device:{thing}")
        call("unlink", f"device:{thing}")
        call("consent", person, "general", granted=True)
        call("dashboard_link", person)
        call("request", "GET", "tenant")

    def _tenant(self, thing: str, hook_url: str) -> None:
        rest, ids = self.rest, self.ids
        rest("PATCH tenant", {"settings": {"pending_hours": 70 + len(thing)}})
        ids["name"] = thing
        rest("PUT fields/{name}", {"type": "text"})
        rest("DELETE fields/{name}")
        rest("POST glossary", {"terms": [{"name": thing}]})
        ids["term_id"] = rest("GET glossary")["results"][0]["id"]
        rest("DELETE glossary/{term_id}")
        ids["experiment_id"] = rest("POST experiments", {"name": thing})["id"]
        rest("POST outcomes", self.who | {"resolved": True})
        rest("GET experiments/{experiment_id}/results")
        rest("POST experiments/{experiment_id}/stop")
        ids["webhook_id"] = rest("POST webhooks", {"url": hook_url})["id"]
        rest("GET webhooks/{webhook_id}")
        rest("POST webhooks/{webhook_id}/retry")
        rest("PUT cleanups/chat", {"service": "slack", "url": hook_url})
        for path in "tenant", "fields", "experiments", "webhooks", "cleanups", "cleanups/chat":
            rest(f"GET {path}")
        rest("DELETE webhooks/{webhook_id}")
        rest("DELETE cleanups/chat")
        rest("GET erasures/key")

    def _once(self) -> None:
        rest = self.rest
        rest("POST imports", note=", 10 profiles", files={"file": ("people.csv", PROFILES)})
        rest("GET people/{person_id}/export")
        self.call("export", self.person)
        self.ids["erasure_id"] = rest("DELETE people/{person_id}/forget")["id"]
        rest("GET erasures/{erasure_id}")
        twins = [f"{self.person[:-1]}{number}" for number in (1, 2)]
        self.call("forget", twins[0])
        self.ids["name"] = twins[1].removeprefix("user:")
        rest("DELETE /mem0/v1/memories/?user_id={name}")
        rest("DELETE /mem0/v2/entities/user/{name}/")

    def graph(self) -> None:
        rest = self.rest
        rest("POST knowledge", note=", 10 documents", content=CATALOGUE)
        asked, until = {"query": "leave form"}, time.monotonic() + 120
        while self.http.post("/api/v1/knowledge-search", json=asked).json()["degraded"]:
            assert time.monotonic() < until, "Neo4j did not start."
            time.sleep(0.5)  # Neo4j starts with the first document.
        for thing in THINGS:
            self.ids["id"] = thing
            rest("PUT knowledge/{id}", {"title": f"All about {thing}"})
            self.call("put_knowledge", thing, f"More about {thing}")
            rest("GET knowledge/{id}")
            rest("GET knowledge")
            rest("POST knowledge-search", asked)
            rest("POST actions", self.who | {"type": "asked", "knowledge": thing})
            self.call("record_action", self.person, "applied", thing)
            self.ids["action_id"] = rest("GET people/{person_id}/actions")["results"][0]["id"]
            rest("DELETE actions/{action_id}")
            rest("DELETE knowledge/{id}")
