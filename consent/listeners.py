from consent.archive import keeping
from consent.webhooks import sending
from core import events
from identity import configuring

events.happened.listen(sending.follow)
configuring.proposed.listen(keeping.check)
