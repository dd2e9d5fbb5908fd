"""The web application. REST calls carry a key and no cookie, so they skip the pages' middleware."""

import os
from collections.abc import Iterable
from typing import Any

from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memory_site.settings")

REST = ("/api/v1/", "/mem0/", "/healthz", "/metrics")


class BareHandler(WSGIHandler):
    def load_middleware(self, is_async: bool = False) -> None:
        self._view_middleware: list[Any] = []
        self._template_response_middleware: list[Any] = []
        self._exception_middleware: list[Any] = []
        self._middleware_chain = convert_exception_to_response(self._get_response)  # type: ignore[attr-defined]


pages, rest = get_wsgi_application(), BareHandler()


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    handler = rest if environ["PATH_INFO"].startswith(REST) else pages
    return handler(environ, start_response)


def warmed_up() -> Any:
    """The application, with all that a first request would otherwise wait for."""
    from memory_site import health
    from operations import watch

    health.warm_up()
    watch.start()
    return application
