"""Valkey or Redis, which holds nothing that cannot be lost."""

from functools import cache
from uuid import UUID

from django_redis import get_redis_connection
from redis import Redis


@cache
def client() -> Redis:
    return get_redis_connection("default")


@cache
def hurried_client() -> Redis:
    """For the read path: it times out at the session layer's deadline."""
    return get_redis_connection("hurried")


def key(tenant_id: UUID, person_id: UUID, *parts: str) -> str:
    return ":".join(("mem", str(tenant_id), str(person_id), *parts))
