from consent import decisions, erasure  # noqa: F401  (they register their jobs)
from consent.archive.tasks import expire_archive_records  # noqa: F401
from consent.webhooks.tasks import retry_webhooks  # noqa: F401
