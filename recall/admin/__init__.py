from recall.admin import experiments, sandbox  # noqa: F401
