from consent import standing
from consent.webhooks import sending
from core import events
from identity import linking

events.happened.listen(sending.follow)
# A link may be a person's first write.
linking.group_changed.listen(lambda group: standing.assert_for(group, group.everyone))
