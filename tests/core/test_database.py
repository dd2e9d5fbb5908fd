import pytest
from django.db import Error, connection, connections

from core.tasks import run_job


def drop_our_connection():
    connection.ensure_connection()
    with connections["owner"].cursor() as cursor:
        ours = connection.connection.info.backend_pid
        cursor.execute("SELECT pg_terminate_backend(%s, 30000)", [ours])


def test_a_connection_that_the_server_closed_costs_no_request(agent):
    agent.say("I'm allergic to peanuts.")
    drop_our_connection()

    assert "peanut" in agent.recall()["context"]


def test_a_worker_whose_connection_broke_does_its_next_job(agent):
    job = agent.say("I'm allergic to peanuts.", wait=False)["job"]
    drop_our_connection()
    with pytest.raises(Error):
        connection.cursor().execute("SELECT 1")

    run_job.apply([job], throw=True)

    assert agent.get(f"jobs/{job}")["status"] == "done"
