"""Work that comes round on a clock. Each app lists its own in `tasks.py`."""

from collections.abc import Callable
from datetime import timedelta

from celery import current_app, shared_task

Chore = Callable[[], None]


def every(interval: timedelta) -> Callable[[Chore], Chore]:
    def schedule(chore: Chore) -> Chore:
        name = f"{chore.__module__}.{chore.__name__}"
        shared_task(name=name)(chore)
        current_app.conf.beat_schedule[name] = {
            "task": name,
            "schedule": interval,
            "options": {"expires": interval.total_seconds()},
        }
        return chore

    return schedule
