from django.db import models
from django.utils import timezone

from identity.models import PersonalRow

CATEGORIES = ("general", "contact", "health", "finance")
SENSITIVE = frozenset({"health", "finance"})
ALL = "all"


class ConsentRecord(PersonalRow):
    """One decision. Records are only ever added; the latest for a category holds."""

    #: The method of the record that a first write leaves. Any real decision outranks it.
    ASSERTED = "asserted"

    changeable = ()

    category = models.CharField(max_length=16)
    granted = models.BooleanField()
    purpose = models.CharField(max_length=200, blank=True)
    notice_version = models.CharField(max_length=64, blank=True)
    notice_hash = models.CharField(max_length=64, blank=True)
    method = models.CharField(max_length=32)
    actor = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)
