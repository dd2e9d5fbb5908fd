"""The `keepwell` command, on a home of a measurement's own that goes when it ends."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

KEEPWELL = str(Path(sys.executable).with_name("keepwell"))


@contextmanager
def new_home() -> Iterator[str]:
    """Yields the key of its one tenant."""
    for name in ("DATABASE_URL", "MIGRATE_DATABASE_URL", "REDIS_URL", "NEO4J_URL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as os.environ["KEEPWELL_HOME"]:
        yield subprocess.check_output([KEEPWELL, "tenant", "create", "bench"], text=True).strip()


@contextmanager
def serving(key: str, workers: int = 1) -> Iterator[httpx.Client]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [KEEPWELL, "serve", f"--port={port}", f"--workers={workers}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout and b"serving" in server.stdout.readline()
            url, headers = f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {key}"}
            with httpx.Client(base_url=url, headers=headers, timeout=600, trust_env=False) as http:
                yield http
        finally:
            server.terminate()
