from datetime import timedelta

from celery import shared_task

from core import jobs
from core.schedule import every


@shared_task
def run_job(job_id: str) -> None:
    jobs.run(job_id, wait=False)


@every(timedelta(seconds=5))
def sweep_jobs() -> None:
    jobs.sweep()
