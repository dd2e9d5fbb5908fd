from consent import decisions, erasure  # noqa: F401  (they register their jobs)
from consent.webhooks import tasks  # noqa: F401
