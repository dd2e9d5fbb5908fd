from tests.agent import days_ago


def test_what_was_said_comes_back_with_its_source(agent, outsider):
    agent.say("My bike has a broken chain.", id="m1")
    agent.say("I live in Hangzhou. I'm allergic to peanuts.", id="m2", at=days_ago(3))

    answer = agent.recall("What is wrong with my bicycle?")

    assert answer["results"][0]["sources"] == ["m1"]
    assert answer["profile"] == {"city": "Hangzhou"}
    assert [each["sources"] for each in answer["constraints"]] == [["m2"]]
    assert "broken chain" in answer["context"]
    assert outsider.recall("What is wrong with my bicycle?")["results"] == []
