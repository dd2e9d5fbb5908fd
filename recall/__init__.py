"""The read path: the per-person index, ranking and the context text."""
