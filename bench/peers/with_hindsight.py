"""Hindsight: its server on PostgreSQL, over HTTP, with no LLM, no reranker and no graph retrieval.

The graph lowers its score when no LLM has built one, and the reranker takes seconds on a CPU.
"""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from bench.peers import trial

BATCH = 100
SETTINGS = {
    "HOST": "127.0.0.1",
    "LLM_PROVIDER": "none",
    "RERANKER_PROVIDER": "rrf",
    "EMBEDDINGS_PROVIDER": "local",
    "EMBEDDINGS_LOCAL_MODEL": trial.MODEL,
    "ENABLE_GRAPH_RETRIEVAL": "false",
    "OTEL_TRACES_ENABLED": "false",
    "LOG_LEVEL": "warning",
}


class Hindsight:
    def __init__(self, api: trial.Api) -> None:
        self.api = api

    def prepare(self, person: str) -> None:
        self.api.call("PUT", f"/v1/default/banks/{person}", {"name": person})

    def tell(self, person: str, messages: list[dict[str, Any]]) -> None:
        items = [
            {"content": trial.attributed(each), "timestamp": each["at"], "document_id": each["id"]}
            for each in messages
        ]
        for start in range(0, len(items), BATCH):
            body = {"items": items[start : start + BATCH]}
            self.api.call("POST", f"/v1/default/banks/{person}/memories", body)

    def search(self, person: str, query: str) -> list[str]:
        body = {"query": query, "budget": "low"}
        found = self.api.call("POST", f"/v1/default/banks/{person}/memories/recall", body)
        return [result["document_id"] for result in found["results"]]


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = SETTINGS | {"PORT": str(port), "DATABASE_URL": os.environ["BENCH_DATABASE_URL"]}
    environment = os.environ | {f"HINDSIGHT_API_{name}": each for name, each in settings.items()}
    environment["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or it fetches a price list
    program, api = Path(sys.executable).with_name("hindsight-api"), trial.Api(port)
    with subprocess.Popen([program], env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError):
                    api.call("GET", "/health")
                    break
                time.sleep(1)
            trial.run(Hindsight(api))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
