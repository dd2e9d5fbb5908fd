import socket

import httpx
import psutil

from memory_site import graph_server
from memory_site.local import neo4j
from memory_site.local.home import Home, LocalError
from memory_site.local.supervisor import Supervisor
from tests.memory_site.test_serve import eventually, keepwell, serving  # noqa: F401


def test_serve_starts_neo4j_for_the_first_document(keepwell, tmp_path, neo4j_installed):  # noqa: F811
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with serving(keepwell, port, tmp_path / "log") as server:

        def javas():
            return [p for p in psutil.Process(server.pid).children(True) if p.name() == "java"]

        key = keepwell("tenant", "create", "shop").communicate()[0].split()[-1]
        headers, person = {"Authorization": f"Bearer {key}"}, {"person": "user:1"}
        http = httpx.Client(
            base_url=f"http://127.0.0.1:{port}/api/v1/", headers=headers, timeout=60
        )
        assert not javas()

        http.put("knowledge/fees", json={"title": "Fees"})
        http.post("actions", json=person | {"type": "asked", "knowledge": "fees"})

        [found] = eventually(lambda: http.post("recall", json=person).json()["suggestions"])
        assert found["title"] == "Fees"
        [java] = javas()
    assert not java.is_running()


def test_where_neo4j_cannot_be_fetched_serve_says_so_once(agent, tmp_path, monkeypatch, capsys):
    tries = []

    def unreachable():
        tries.append(1)
        supervisor.stopping = len(tries) == 3
        raise LocalError("Maven Central is not answering.")

    agent.call("PUT", "knowledge/fees", title="Fees")
    monkeypatch.setattr(neo4j, "install", unreachable)
    monkeypatch.setattr(graph_server, "RETRY_SECONDS", 0)
    with Supervisor(home := Home(tmp_path)) as supervisor:
        graph_server.start_when_needed(home, supervisor)
        eventually(lambda: supervisor.stopping)

    assert capsys.readouterr().err.count("Maven Central is not answering.") == 1
