import socket
from contextlib import contextmanager

import pytest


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
