from tests.agent import Agent, days_ago


def test_the_probe_is_masked_until_a_reason_is_given(agent):
    agent.person = "user:ada"
    agent.say("I live in Beijing.", at=days_ago(400), id="Beijing-1")
    agent.say("I live in Hangzhou.", at=days_ago(9))
    agent.post("consents", person=agent.person, category="finance", granted=False)

    masked = agent.post("probe", person=agent.person)
    shown = agent.post("probe", person=agent.person, reason="Ticket 7")

    assert not [word for word in ("Beijing", "Hangzhou", "'ada'") if word in str(masked)]
    assert [each["ended"] for each in masked["results"]] == [None, "superseded"]
    assert [each["value"] for each in shown["results"]] == ["Hangzhou", "Beijing"]
    assert [each["value"] for each in shown["identifiers"]] == ["ada"]
    assert [each["status"] for each in shown["consents"]] == [*["asserted"] * 3, "withdrawn"]
    before, after = (row["spans"][0] for row in shown["timeline"])
    assert (before["valid_until"], after["valid_until"]) == (after["valid_from"], None)


def test_the_probe_pages_and_needs_this_tenants_admin_key(agent, outsider):
    person_id = agent.say("I like jazz. I live in Hangzhou.")["person_id"]

    first = agent.post("probe?limit=1", person=person_id)
    second = agent.post(first["next"], person=person_id)

    assert (len(first["results"]), len(second["results"]), second["next"]) == (1, 1, None)
    assert first["results"] != second["results"]
    outsider.post("probe", 404, person=person_id)
    Agent(agent.tenant, ["read", "write"]).post("probe", 403, person=person_id)
