import os
import subprocess

import httpx
import pytest

from memory_site.wsgi import application
from tests.memory_site.cluster import KEEPWELL


def check(*arguments, **variables):
    command = [KEEPWELL, "check", *arguments]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_djangos_deployment_checks_are_clean_behind_https():
    done = check("--deploy", "--fail-level=WARNING", KEEPWELL_PUBLIC_URL="https://example.com")

    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "postgresql://app:se/cret@localhost/keepwell"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_SENTINELS", "localhost:many"),
        ("KEEPWELL_CACHE_MEGABYTES", "1G"),
        ("KEEPWELL_WEBHOOK_NETWORKS", "the office"),
    ],
)
def test_a_value_that_cannot_be_read_is_named(name, value):
    [line] = check(**{name: value}).stderr.splitlines()

    assert line.startswith(name) and "cret" not in line


@pytest.mark.parametrize(("said", "status"), [(None, 200), ("https", 200), ("http", 301)])
def test_only_what_the_proxy_says_was_plain_is_redirected(settings, monkeypatch, said, status):
    from django.core.handlers.wsgi import WSGIHandler

    settings.SECURE_SSL_REDIRECT = True
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    monkeypatch.setattr("memory_site.wsgi.pages", WSGIHandler())
    browser = httpx.Client(transport=httpx.WSGITransport(application))

    headers = {"X-Forwarded-Proto": said} if said else {}
    assert browser.get("http://localhost/admin/login/", headers=headers).status_code == status
