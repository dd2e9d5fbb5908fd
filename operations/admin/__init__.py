from operations.admin import cleanups, health, tasks  # noqa: F401
