from typing import Any

from memory_site.settings.environment import env, home, store_url

#: Seconds to wait for PostgreSQL before answering 503: for a recall, and for anything else.
RECALL_PATIENCE = env.float("KEEPWELL_RECALL_PATIENCE", 2.0)
DATABASE_PATIENCE = env.float("KEEPWELL_DATABASE_PATIENCE", 30.0)
SESSION_DEADLINE = 0.05
GRAPH_DEADLINE = 0.12


def _database(url: str) -> dict[str, Any]:
    database = env.db_url_config(url)
    options = {"connect_timeout": 2} | database.get("OPTIONS", {})
    # A server-side cursor would not survive pgbouncer's transaction mode.
    return database | {
        "CONN_MAX_AGE": None,
        "DISABLE_SERVER_SIDE_CURSORS": True,
        "OPTIONS": options,
    }


def _valkey(seconds: float) -> dict[str, Any]:
    return {
        "BACKEND": "django_redis.cache.RedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": {
            "SERIALIZER": "django_redis.serializers.json.JSONSerializer",
            "SOCKET_TIMEOUT": seconds,
            "SOCKET_CONNECT_TIMEOUT": seconds,
        },
    }


_url = store_url("DATABASE_URL", "postgresql://keepwell_app@localhost/keepwell")
_owner = env.str("MIGRATE_DATABASE_URL", "") or env.str("DATABASE_URL", "")
DATABASES = {
    "default": _database(_url),
    "owner": _database(_owner or store_url("MIGRATE_DATABASE_URL", _url)),
}

REDIS_URL = store_url("REDIS_URL", "redis://localhost")
# django-redis shares one pool between aliases with one URL, timeouts and all.
_hurried = f"{REDIS_URL}{'&' if '?' in REDIS_URL else '?'}client_name=hurried"
CACHES = {"default": _valkey(1), "hurried": _valkey(SESSION_DEADLINE) | {"LOCATION": _hurried}}

NEO4J_URL = env.str("NEO4J_URL", "")
#: The local server starts late, if ever, so its URL is read when it is needed.
NEO4J_URL_FILE = home.path / "urls" / "NEO4J_URL"

CELERY_BROKER_URL = REDIS_URL
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "socket_timeout": 1,
    "socket_connect_timeout": 1,
    "max_retries": 0,
}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "live"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE: dict[str, Any] = {}
# Celery would otherwise open a new connection to PostgreSQL for every job.
CELERY_DB_REUSE_MAX = 1000
