from datetime import timedelta

from core.schedule import every
from identity import replays, tenants


@every(timedelta(hours=1))
def drop_old_replays() -> None:
    tenants.for_each(replays.drop_old)
