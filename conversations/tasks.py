from datetime import timedelta

from conversations import processing, retention  # noqa: F401  (it registers its jobs)
from core.schedule import every
from identity import tenants


@every(timedelta(minutes=1))
def drop_idle_messages() -> None:
    tenants.for_each(retention.drop_idle)
