from core import events, ledger
from identity.audit import reads, trail

events.happened.listen(trail.keep)
events.happened.listen(ledger.promise)
events.was_read.listen(reads.note)
