from django.db import models
from django.utils import timezone

from core.models import TenantRow
from identity.models import PersonalRow


class Arm(models.TextChoices):
    ON = "on"
    OFF = "off"


class Experiment(TenantRow):
    """While it runs, a share of the tenant's people get no memory but their health constraints."""

    name = models.CharField(max_length=100)
    percent_off = models.PositiveSmallIntegerField(
        default=50, help_text="Of people, who get no memory. It is fixed once started."
    )
    started_at = models.DateTimeField(default=timezone.now, editable=False)
    stopped_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_running_experiment",
                fields=["tenant_id"],
                condition=models.Q(stopped_at=None),
            )
        ]

    def __str__(self) -> str:
        return self.name


class Outcome(PersonalRow):
    """How one conversation went. The numbers are not sealed, so that PostgreSQL can sum them."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="outcomes")
    arm = models.CharField(max_length=3, choices=Arm)
    #: A keyed hash of the session, by which a later report amends this one.
    lookup = models.BinaryField(null=True)
    turns = models.PositiveIntegerField(null=True)
    resolved = models.BooleanField(null=True)
    score = models.FloatField(null=True)
    revenue = models.FloatField(null=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["person", "lookup", "experiment", "tenant_id"], name="one_outcome"
            )
        ]
