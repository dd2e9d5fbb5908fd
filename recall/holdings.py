from consent import registry
from recall.experiments import outcomes
from recall.models import Outcome

registry.erase_rows(Outcome)
registry.sections["outcomes"] = outcomes.of
