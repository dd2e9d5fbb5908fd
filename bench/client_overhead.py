"""What each client adds to a recall, over the barest HTTP call that its language has.

A real server's answer is replayed at once by a second process, so that the server's own time and
its noise drop out. Figures are the client process's CPU time for a call, in the median round.

usage: uv run python -m bench.client_overhead
"""

import asyncio
import http.client
import json
import multiprocessing
import os
import socket
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median
from threading import Thread

from keepwell import AsyncKeepwell, Keepwell

ROUNDS, CALLS = 15, 200
ASK = {"person": "user:1", "query": "Which tea goes with a snack?"}
TYPESCRIPT = Path(__file__).parents[1] / "clients/typescript"
NODE = """
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { Keepwell } from "keepwell-client";

const [url, body, rounds, calls] = process.argv.slice(1);
const [memory, { person, query }] = [new Keepwell({ url, apiKey: "kw_x" }), JSON.parse(body)];
const post = () => new Promise((done) => request(url, { method: "POST" }, done).end(body));
const ways = { bare: async () => text(await post()), client: () => memory.recall(person, query) };
const times = { bare: [], client: [] };
for (let round = 0; round < rounds; round++)
  for (const [name, way] of Object.entries(ways)) {
    const start = process.cpuUsage();
    for (let call = 0; call < calls; call++) await way();
    const { user, system } = process.cpuUsage(start);
    times[name].push((user + system) / 1000 / calls);
  }
console.log(JSON.stringify(times));
"""


def real_answer() -> bytes:
    from memory_site import cli

    os.environ["DJANGO_SETTINGS_MODULE"] = "memory_site.settings"
    with tempfile.TemporaryDirectory() as os.environ["KEEPWELL_HOME"], cli.ready():
        from tests.agent import Agent

        agent = Agent.of_new_tenant()
        agent.say("My name is Ada. I live in Hangzhou. I'm allergic to peanuts and penicillin.")
        for number in range(20):
            agent.say(f"Is tea number {number} good with a snack in the afternoon?")
        return agent.http.post("recall", json=ASK).raise_for_status().content


def replay(listener: socket.socket, answer: bytes) -> None:
    response = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(answer), answer)

    def serve(connection: socket.socket) -> None:
        while received := connection.recv(65536):
            if received.endswith(b"}"):
                connection.sendall(response)

    while True:
        Thread(target=serve, args=[listener.accept()[0]]).start()


async def python(port: int) -> dict[str, list[float]]:
    url, body = f"http://127.0.0.1:{port}", json.dumps(ASK).encode()
    connection = http.client.HTTPConnection("127.0.0.1", port)
    blocking, awaited = Keepwell(url, "kw_x"), AsyncKeepwell(url, "kw_x")

    def bare() -> None:
        connection.request("POST", "/", body)
        connection.getresponse().read()

    ways: dict[str, Callable[[], object]] = {
        "bare": bare,
        "Keepwell": lambda: blocking.recall(ASK["person"], ASK["query"]),
        "AsyncKeepwell": lambda: awaited.recall(ASK["person"], ASK["query"]),
    }
    times = defaultdict(list)
    for _ in range(ROUNDS):
        for name, way in ways.items():
            start = time.process_time()
            for _ in range(CALLS):
                if asyncio.iscoroutine(work := way()):
                    await work
            times[name].append((time.process_time() - start) * 1000 / CALLS)
    return times


def node(port: int) -> dict[str, list[float]]:
    if not (TYPESCRIPT / "dist").exists():
        subprocess.run("npm ci && npm run build", shell=True, cwd=TYPESCRIPT, check=True)
    arguments = [f"http://127.0.0.1:{port}", json.dumps(ASK), str(ROUNDS), str(CALLS)]
    command = ["node", "--input-type=module", "-e", NODE, *arguments]
    times = json.loads(subprocess.check_output(command, cwd=TYPESCRIPT))
    return {"bare": times["bare"], "TypeScript": times["client"]}


def report(times: dict[str, list[float]]) -> None:
    bare = median(times.pop("bare"))
    for name, each in times.items():
        print(f"{name:14} adds {median(each) - bare:.2f} ms to a bare call's {bare:.2f} ms")


def main() -> None:
    answer, listener = real_answer(), socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=replay, args=[listener, answer], daemon=True).start()
    print(f"A recall of {len(answer):,} bytes")
    report(asyncio.run(python(listener.getsockname()[1])))
    report(node(listener.getsockname()[1]))


if __name__ == "__main__":
    main()
