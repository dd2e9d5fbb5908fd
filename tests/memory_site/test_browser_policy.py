import json
import os
import subprocess
import sys

import httpx
import pytest


@pytest.mark.parametrize("path", ["/me/", "/admin/login/", "/api/docs/", "/nowhere"])
def test_every_page_forbids_inline_script_and_other_hosts(site, path):
    policy = httpx.get(site + path, trust_env=False).headers["Content-Security-Policy"]

    assert {"default-src 'none'", "script-src 'self'"} <= set(policy.split("; "))
    assert "unsafe" not in policy


def test_the_api_docs_work_under_the_policy(page):
    complaints = []
    page.on("console", lambda line: line.type == "error" and complaints.append(line.text))

    page.goto("/api/docs/")
    page.get_by_text("/api/v1/recall", exact=True).click()
    page.get_by_role("button", name="Try it out").wait_for()

    assert complaints == []


def settings_behind(url):
    code = (
        "import json; from memory_site.settings import *; "
        "print(json.dumps([SESSION_COOKIE_SECURE, CSRF_COOKIE_SECURE, CSRF_TRUSTED_ORIGINS]))"
    )
    environment = os.environ | {"KEEPWELL_PUBLIC_URL": url}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://Memory.example.com:443/", [True, True, ["https://memory.example.com"]]),
        ("http://memory.test:8000", [False, False, ["http://memory.test:8000"]]),
    ],
)
def test_the_public_url_decides_on_secure_cookies_and_the_trusted_origin(url, expected):
    assert json.loads(settings_behind(url).stdout) == expected


def test_a_public_url_without_a_scheme_is_refused():
    assert b"is a scheme and a host" in settings_behind("memory.example.com").stderr
