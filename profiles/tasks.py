from datetime import timedelta

from core.schedule import every
from identity import tenants
from profiles import expiry, finding, remembering  # noqa: F401  (they register their jobs)


@every(timedelta(minutes=5))
def expire_memories() -> None:
    tenants.for_each(expiry.note_expired)
