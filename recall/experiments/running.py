"""Starting and stopping an experiment, and which arm a person is in."""

from functools import lru_cache
from hashlib import blake2b
from uuid import UUID

from django.utils import timezone

from core import database, events, tenancy
from core.errors import Conflict, Invalid, NotFound
from identity.groups import Group
from identity.models import Tenant
from recall.models import Arm, Experiment


def start(name: str, percent_off: int = 50) -> Experiment:
    if not (0 < len(name.strip()) <= 100 and name.isprintable()):
        raise Invalid("An experiment's name is 1 to 100 printable characters.", field="name")
    if not 1 <= percent_off <= 99:
        raise Invalid("percent_off: give 1 to 99.", field="percent_off")
    tenant = Tenant.current()
    database.lock(tenant.lookups.lookup("experiments"))
    if Experiment.objects.filter(stopped_at=None).exists():
        raise Conflict("An experiment is running. Stop it first.", code="experiment_running")
    experiment = Experiment.objects.create(name=name.strip(), percent_off=percent_off)
    tenant.revise()
    events.record("experiment.started", ids=[experiment.id])
    return experiment


def stop(experiment: Experiment) -> None:
    """Everyone has memory again from their next recall. The results stay."""
    if Experiment.objects.filter(id=experiment.id, stopped_at=None).update(
        stopped_at=timezone.now()
    ):
        Tenant.current().revise()
        events.record("experiment.stopped", ids=[experiment.id])
    experiment.refresh_from_db()


def get(experiment_id: UUID) -> Experiment:
    if experiment := Experiment.objects.filter(id=experiment_id).first():
        return experiment
    raise NotFound("There is no such experiment.")


def current(tenant: Tenant) -> Experiment | None:
    """Needs no open scope, and asks PostgreSQL once for each revision of the tenant."""
    return _at_revision(tenant.id, tenant.revision)


@lru_cache(maxsize=4096)
def _at_revision(tenant_id: UUID, revision: UUID) -> Experiment | None:
    with tenancy.scope(tenant_id):
        return Experiment.objects.filter(stopped_at=None).first()


def arm(experiment: Experiment, group: Group) -> Arm:
    """The same on every node and under every linked identifier, and drawn anew each experiment."""
    draw = blake2b(group.own.main_id.bytes, key=experiment.id.bytes, digest_size=8).digest()
    return Arm.OFF if int.from_bytes(draw) % 100 < experiment.percent_off else Arm.ON
