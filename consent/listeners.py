from consent.webhooks import sending
from core import events

events.happened.listen(sending.follow)
