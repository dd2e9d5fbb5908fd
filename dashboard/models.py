from django.contrib.postgres.fields import ArrayField
from django.db import models

from identity.models import ApiKey, PersonalRow


class Visit(PersonalRow):
    """A way into one person's dashboard: a link at first, and once that is used, a cookie."""

    digest = models.BinaryField()
    begun = models.BooleanField(default=False)
    #: The key that asked for the link. Revoking it ends the visit.
    key = models.ForeignKey(ApiKey, models.CASCADE, related_name="+")
    #: The strong members that were linked when the key asked.
    members = ArrayField(models.UUIDField())
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant_id", "digest"], name="one_visit")]
