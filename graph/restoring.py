"""What is done again after a restore."""

from core import ledger
from graph import history
from graph.models import Action
from identity.restoring import group_of


@ledger.redoes("actions.deleted")
def delete(entry: ledger.Entry) -> None:
    if group := group_of(entry):
        history.delete_all(group, Action.objects.filter(id__in=entry.ids))
