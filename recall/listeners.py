from identity import groups
from recall import cache

groups.rewritten.listen(cache.announce)
