"""A few plain sentences on who Keepwell takes the person to be."""

from datetime import datetime

from django.utils.translation import gettext_lazy as _

from dashboard import shelves
from identity.groups import Group
from profiles import reading

SENTENCES = {
    "name": _("Your name is %(value)s."),
    "city": _("You live in %(value)s."),
    "hometown": _("You come from %(value)s."),
    "occupation": _("Your job is %(value)s."),
    "employer": _("You work at %(value)s."),
    "language": _("You prefer %(value)s."),
}


def sentences(group: Group, now: datetime) -> list[str]:
    certain = shelves.shelved(group, now).filter(shelf__in=shelves.IN_USE, field__in=SENTENCES)
    profile = reading.profile(certain, now, now, group.tenant.policy)
    return [
        sentence % {"value": profile[field].content.value}
        for field, sentence in SENTENCES.items()
        if field in profile
    ]
