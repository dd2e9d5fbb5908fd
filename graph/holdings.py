from consent import registry
from graph import arriving, history, projection
from graph.models import Action, Change

registry.erase_rows(Action, Change)
registry.stores["neo4j"] = registry.Store(projection.erase, projection.holds)
registry.sections["actions"] = lambda group: map(history.present, history.of(group).reverse())
registry.loaders["actions"] = registry.Loader(arriving.ActionRowIn, arriving.load_actions)
