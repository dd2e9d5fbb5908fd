import json

import pytest

MESSAGE = "Ever since Porto became home, things are calmer. Card 4111 1111 1111 1111."
CLAIM = {"text": "Lives in Porto", "evidence": "Porto became home", "kind": "fact"}
CLAIM |= {"field": "city", "value": "Porto"}


@pytest.fixture
def llm(provider, settings):
    settings.LLM_URL, settings.LLM_MODEL = provider.url, "any"
    provider.answer = json.dumps({"claims": [CLAIM, CLAIM | {"evidence": "Never said"}]})
    return provider


def test_quoted_claims_become_memories_and_no_secret_is_sent(agent, llm):
    answer = agent.say(MESSAGE, id="m1")

    assert [(each["value"], each["sources"]) for each in answer["memories"]] == [("Porto", ["m1"])]
    assert "4111" not in json.dumps(llm.request)


def test_an_outage_is_reported_and_made_up_for(agent, llm):
    llm.status = 500

    answer = agent.say(f"I'm allergic to sesame. {MESSAGE}")

    assert answer["degraded"] == ["llm"]
    assert agent.recall()["constraints"]
    job = agent.get(f"jobs/{answer['job']}")
    assert (job["status"], job["attempts"], "LLM" in job["error"]) == ("queued", 1, True)

    llm.status = 200
    agent.run_jobs()

    assert agent.get(f"jobs/{answer['job']}")["status"] == "done"
    assert agent.recall()["profile"] == {"city": "Porto"}
