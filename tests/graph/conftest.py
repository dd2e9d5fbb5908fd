import os
import socket
from contextlib import contextmanager

import psutil
import pytest

from memory_site.local import neo4j
from memory_site.local.home import Home, LocalError


@pytest.fixture(scope="session")
def neo4j_installed():
    try:
        neo4j.install()
    except LocalError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def neo4j_process(neo4j_installed):
    with neo4j.running(Home.from_env()) as supervisor:
        yield psutil.Process(supervisor.children[0].process.pid)


@pytest.fixture
def new_desk(neo4j_process, settings, monkeypatch):
    from graph import bolt
    from tests.graph.helpdesk import CATALOGUE, Helpdesk

    # A busy machine must not look like an outage.
    settings.GRAPH_DEADLINE = 60
    monkeypatch.setattr(bolt, "PATIENCE", 60)
    monkeypatch.setattr(bolt, "REST", 0)

    def make(catalogue=CATALOGUE, **policy):
        desk = Helpdesk.of_new_tenant(**policy)
        if catalogue:
            desk.post("knowledge", documents=catalogue)
        return desk

    return make


@pytest.fixture
def desk(new_desk):
    return new_desk()


@pytest.fixture
def down(settings):
    """Within this, Neo4j's address is a port of ours that refuses connections."""

    @contextmanager
    def outage():
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            settings.NEO4J_URL = f"bolt://127.0.0.1:{closed.getsockname()[1]}"
            yield
            settings.NEO4J_URL = ""

    return outage


@pytest.fixture
def frozen(neo4j_process):
    @contextmanager
    def outage():
        neo4j_process.suspend()
        try:
            yield
        finally:
            neo4j_process.resume()

    return outage
