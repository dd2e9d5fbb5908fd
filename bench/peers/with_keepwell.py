"""Keepwell: a default `serve`, over HTTP."""

from typing import Any

from bench.peers import trial
from bench.served import new_home, serving


class Keepwell:
    def __init__(self, api: trial.Api) -> None:
        self.api = api

    def prepare(self, person: str) -> None:
        """The first write makes the person."""

    def tell(self, person: str, messages: list[dict[str, Any]]) -> None:
        for start in range(0, len(messages), 500):
            body = {"person": f"user:{person}", "messages": messages[start : start + 500]}
            self.api.call("POST", "/api/v1/messages", body | {"wait": True})

    def search(self, person: str, query: str) -> list[str]:
        body = {"person": f"user:{person}", "query": query, "limit": trial.RESULTS}
        results = self.api.call("POST", "/api/v1/recall", body)["results"]
        return [source for result in results for source in result["sources"]]


if __name__ == "__main__":
    with new_home() as key, serving(key, workers=2) as http:
        # The load asks one person for more writes a minute than a person can type.
        limit = {"settings": {"message_writes_per_minute": 10_000}}
        http.patch("/api/v1/tenant", json=limit).raise_for_status()
        trial.run(Keepwell(trial.Api(http.base_url.port or 0, key)))
