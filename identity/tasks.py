from datetime import timedelta

from core.schedule import every
from identity import replays, tenants
from identity.audit import chain


@every(timedelta(hours=1))
def drop_old_replays() -> None:
    tenants.for_each(replays.drop_old)


@every(timedelta(seconds=15))
def chain_audit_entries() -> None:
    tenants.for_each(chain.extend)
