from datetime import timedelta

from core.schedule import every
from identity import tenants
from operations import cleanup, measuring


@every(timedelta(minutes=1))
def measure_health() -> None:
    tenants.for_each(measuring.take_if_due)


@every(timedelta(minutes=1))
def start_cleanups() -> None:
    tenants.for_each(cleanup.start_if_due)
