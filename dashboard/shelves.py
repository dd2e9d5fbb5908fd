"""The groups in which a person sees their memories. Each memory is on exactly one."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from django.db.models import Case, Count, Q, QuerySet, Value, When, Window
from django.db.models.functions import RowNumber
from django.utils.translation import gettext_lazy as _

from identity.groups import Group
from profiles import reading
from profiles.models import Memory

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Shelf:
    name: str
    title: "StrOrPromise"
    about: "StrOrPromise"


SHELVES = {
    shelf.name: shelf
    for shelf in (
        Shelf(
            "waiting", _("Is this right?"), _("We won’t treat these as certain until you say so.")
        ),
        Shelf(
            "constraint",
            _("Always taken into account"),
            _("Allergies, limits and standing requests."),
        ),
        Shelf("fact", _("About you"), _("Facts about you and your life.")),
        Shelf("preference", _("Likes and dislikes"), _("Used to make suggestions that suit you.")),
        Shelf("temporary", _("For now"), _("Passing things. We stop using them on our own.")),
        Shelf("review", _("Set aside"), _("Not in use while our staff take a look.")),
        Shelf("past", _("In the past"), _("No longer treated as true. Kept as your history.")),
    )
}
#: Here a memory is served as it stands.
IN_USE = ("constraint", "fact", "preference", "temporary")
NEWEST_FIRST = ("-confirmed_at", "-id")
ON_SHOW = 5


@dataclass(frozen=True)
class Section:
    shelf: Shelf
    total: int
    newest: list[Memory]


def shelved(group: Group, now: datetime) -> QuerySet[Any]:
    """The group's memories, newest first, each with the name of its `shelf`."""
    active = reading.with_status(Memory.Status.ACTIVE, now, group.tenant.policy)
    shelf = Case(
        When(Q(disputed=True) | Q(held=True), Value("review")),
        When(valid_until__lte=now, then=Value("past")),
        When(active, "kind"),
        default=Value("waiting"),
    )
    memories = reading.held(group).defer("vectors", "digest").annotate(shelf=shelf)
    return memories.order_by(*NEWEST_FIRST)


def overview(group: Group, now: datetime) -> dict[str, Section]:
    """The start of each shelf that has anything on it."""
    memories = shelved(group, now)
    placed = memories.order_by().annotate(
        place=Window(RowNumber(), partition_by="shelf", order_by=NEWEST_FIRST),
        total=Window(Count("id"), partition_by="shelf"),
    )
    totals = dict(placed.filter(place__lte=ON_SHOW).values_list("id", "total"))
    shown = list(memories.filter(id__in=totals))
    return {
        name: Section(shelf, totals[newest[0].id], newest)
        for name, shelf in SHELVES.items()
        if (newest := [memory for memory in shown if memory.shelf == name])
    }
