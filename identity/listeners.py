from core import events
from identity.audit import reads, trail

events.happened.listen(trail.keep)
events.was_read.listen(reads.note)
