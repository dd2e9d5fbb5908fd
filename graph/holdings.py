from consent import registry
from graph import history
from graph.models import Action, Change

registry.erase_rows(Action, Change)
registry.sections["actions"] = lambda group: map(history.present, history.of(group).reverse())
