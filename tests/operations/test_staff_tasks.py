from operations import staff_tasks
from profiles import expiry
from tests.agent import days_ago


def open_tasks(agent):
    expiry.note_expired(agent.tenant)
    with agent.tenant.scope():
        return list(staff_tasks.still_open())


def test_an_expired_risk_level_is_a_task_and_a_webhook_until_it_is_renewed(agent, remote, later):
    agent.post("webhooks", url=remote.url, events=["task.opened", "task.closed"])
    saved = agent.save(field="risk_level", value="high")
    assert open_tasks(agent) == []

    later(days=200)
    (task,) = open_tasks(agent)
    assert open_tasks(agent) == [task] and str(task.memory_id) == saved["id"]
    agent.save(field="city", value="Hangzhou")
    assert open_tasks(agent) == [task]
    agent.save(field="risk_level", value="low")
    assert open_tasks(agent) == []

    agent.run_jobs()
    assert [body["type"] for _, body in remote.posts] == ["task.opened", "task.closed"]
    assert remote.posts[0][1]["data"]["person_id"] == saved["person_id"]
    assert "high" not in str(remote.posts)


def test_nothing_else_that_ends_makes_a_task(agent, later):
    agent.save(field="risk_level", value="high", at=days_ago(400))
    agent.save(field="risk_level", value="low")
    agent.save(field="city", value="Hangzhou", at=days_ago(9), valid_until=days_ago(1))

    assert open_tasks(agent) == []


def test_a_task_goes_with_its_memory_or_its_person(agent):
    first, second = (
        agent.save(person=person, field="risk_level", value="high", at=days_ago(200))
        for person in ("user:1", "user:2")
    )
    assert len(open_tasks(agent)) == 2 and "reassess_risk" in agent.export()

    agent.call("DELETE", f"memories/{first['id']}")
    agent.call("DELETE", f"people/{second['person_id']}/forget")

    assert open_tasks(agent) == []
