"""Everywhere that something about a person is held. Each app fills this in its `holdings.py`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Model, QuerySet

from identity.groups import Group


@dataclass(frozen=True)
class Table:
    """A model with a `person_id`."""

    model: type[Model]
    #: What erasure does with the person's rows, if not delete them.
    scrub: Callable[[QuerySet[Any]], object] | None = None

    def rows(self, person_ids: Sequence[UUID]) -> QuerySet[Any]:
        return self.model._default_manager.filter(person_id__in=person_ids)


@dataclass(frozen=True)
class Store:
    """A place outside PostgreSQL. Both calls take a tenant's id and people's; both may raise."""

    erase: Callable[[UUID, Sequence[UUID]], object]
    holds: Callable[[UUID, Sequence[UUID]], bool]


tables: dict[type[Model], Table] = {}
stores: dict[str, Store] = {}
#: The parts of an export, by name.
sections: dict[str, Callable[[Group], Iterable[dict[str, Any]]]] = {}


def erase_rows(
    *models: type[Model], scrub: Callable[[QuerySet[Any]], object] | None = None
) -> None:
    tables.update({model: Table(model, scrub) for model in models})
