from datetime import timedelta

from consent.archive import keeping
from core.schedule import every
from identity import tenants


@every(timedelta(hours=1))
def expire_archive_records() -> None:
    tenants.for_each(keeping.expire)
