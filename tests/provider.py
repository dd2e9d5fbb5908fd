"""A stand-in for an OpenAI-compatible chat endpoint, which gives whatever it is told to."""

import json
from contextlib import contextmanager

from tests.llm import Quiet, serving


class Provider(Quiet):
    def do_POST(self):  # noqa: N802
        self.server.request = json.loads(self.body())
        body = json.dumps({"choices": [{"message": {"content": self.server.answer}}]}).encode()
        headers = {"Content-Type": "application/json", "Retry-After-Ms": "1"}
        self.answer(self.server.status, body, headers)


@contextmanager
def running():
    """Set its `answer` and `status`, and read its last `request`."""
    with serving(Provider) as server:
        server.url, server.status = f"{server.url}/v1", 200
        yield server
