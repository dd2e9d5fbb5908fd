import re
from html import unescape
from uuid import uuid4

import httpx
import pytest


class Visitor:
    """A person at the dashboard, with cookies and without a browser."""

    def __init__(self):
        # Not at the top: pytest may load this file before the run's own stores are configured.
        from memory_site.wsgi import application

        self.http = httpx.Client(
            transport=httpx.WSGITransport(application),
            base_url="http://localhost/me/",
            follow_redirects=True,
        )

    def enter(self, url):
        self.get(url)
        self.post(url)
        return self

    def get(self, path="", status=200):
        return self._text(self.http.get(path), status)

    def post(self, path, status=200, **form):
        form["csrfmiddlewaretoken"] = self.http.cookies["csrftoken"]
        origin = {"Origin": str(self.last.url.join("/")).rstrip("/")}
        return self._text(self.http.post(path, data=form, headers=origin), status)

    def _text(self, response, status):
        assert response.status_code == status, response.text
        self.last = response
        return " ".join(unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


@pytest.fixture
def link():
    def ask(agent, person=None, **body):
        return agent.post(f"people/{agent.person_id(person)}/dashboard-link", **body)["url"]

    return ask


@pytest.fixture
def ask_about():
    """Records that a person asked about a document of this title, and returns the action."""

    def ask(agent, title, person=None):
        agent.call("PUT", f"knowledge/{(key := uuid4().hex)}", title=title)
        return agent.post("actions", person=person or agent.person, type="asked", knowledge=key)

    return ask


@pytest.fixture
def stranger():
    return Visitor()


@pytest.fixture
def visit(link):
    """Signs an agent's person in: `visit(agent)`."""
    return lambda agent, person=None, **body: Visitor().enter(link(agent, person, **body))


@pytest.fixture
def browse(page, site, link):
    """Signs an agent's person in with Chromium, and fails on anything that the policy blocks."""
    blocked = []
    page.on("console", lambda line: "Security Policy" in line.text and blocked.append(line.text))
    page.on("pageerror", blocked.append)
    page.set_default_timeout(15_000)

    def sign_in(agent, **body):
        page.goto(link(agent, **body).replace("http://localhost", site))
        page.locator("main button").click()
        page.wait_for_url(f"{site}/me/")
        return page

    yield sign_in
    assert blocked == []
