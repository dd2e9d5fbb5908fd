from datetime import timedelta

from consent.webhooks import sending
from core.schedule import every
from identity import tenants


@every(timedelta(seconds=30))
def retry_webhooks() -> None:
    tenants.for_each(sending.start_due)
