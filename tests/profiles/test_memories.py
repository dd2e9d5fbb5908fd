import pytest

from tests.agent import days_ago


def test_a_memory_is_created_once_and_found_by_its_meaning(agent):
    first = agent.save("Keeps a sailing boat at the marina", metadata={"crm": 7}, status=201)

    again = agent.save("keeps a sailing boat at the marina.", status=200)

    assert (again["id"], again["metadata"]) == (first["id"], {"crm": 7})
    assert agent.recall("他有帆船吗？")["results"][0]["id"] == first["id"]


def test_an_edit_keeps_the_metadata_and_the_vector_follows(agent):
    memory = agent.save("Plays the cello", metadata={"crm": 7})
    agent.recall()

    edited = agent.call("PATCH", f"memories/{memory['id']}", text="Keeps a sailing boat")

    assert edited["metadata"] == {"crm": 7}
    assert agent.found("他有帆船吗？") == ["Keeps a sailing boat"]
    assert "cello" not in str(agent.recall("cello"))
    history = agent.get(f"memories/{memory['id']}/history")["results"]
    assert [(each["action"], each["text"]) for each in history][-1] == ("edited", "Plays the cello")


def test_a_corrected_allergy_stops_being_served_under_its_old_words(agent):
    (memory,) = agent.say("I'm allergic to penicillin.", id="m1", at=days_ago(3))["memories"]

    agent.call("PATCH", f"memories/{memory['id']}", text="I'm allergic to cephalosporin.")
    agent.say("I'm allergic to penicillin.", id="backfill", at=days_ago(9))

    answer = agent.recall("Am I allergic to penicillin?")
    assert [each["text"] for each in answer["constraints"]] == ["I'm allergic to cephalosporin."]
    assert all(each["outdated"] for each in answer["results"] if "penicillin" in each["text"])


def test_valid_until_ends_a_memory(agent, later):
    agent.save(field="city", value="Lyon", valid_until=days_ago(-2))
    assert agent.recall()["profile"] == {"city": "Lyon"}

    later(days=3)

    assert agent.recall()["profile"] == {}


def test_the_list_is_filtered_and_paged(agent):
    ids = [agent.save(f"Owns lighthouse number {n}")["id"] for n in range(5)]
    allergy = agent.save("I'm allergic to latex.")
    assert [each["id"] for each in agent.memories("category=health")] == [allergy["id"]]

    seen, url = [], f"people/{allergy['person_id']}/memories?kind=fact&limit=2"
    while url:
        page = agent.get(url)
        seen, url = seen + [each["id"] for each in page["results"]], page["next"]

    assert seen == ids[::-1]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({}, "`text`"),
        ({"text": "x", "field": "city", "value": "y"}, "`text`"),
        ({"text": "x", "valid_until": "2001-01-01T00:00:00Z"}, "after"),
        ({"text": "x", "metadata": {"a": "x" * 17_000}}, "16 KB"),
        ({"text": "x", "metadata": {"a": [[[[[[[[1]]]]]]]]}}, "8 levels"),
        ({"text": "x", "source": "staff"}, "source"),
    ],
)
def test_a_bad_memory_is_refused(agent, body, named):
    assert named in agent.save(**body, status=400)["error"]["message"]


def test_a_fuller_wording_is_kept_and_a_shorter_one_loses_nothing(agent):
    fuller = "I'm severely allergic to peanuts."
    first = agent.save("I'm allergic to peanuts.")
    agent.recall()

    agent.save(fuller, status=200)
    agent.save("Allergic to peanuts", status=200)

    assert [each["text"] for each in agent.recall()["constraints"]] == [fuller]
    assert len(agent.get(f"memories/{first['id']}/history")["results"]) == 3


@pytest.mark.parametrize("wording", ["I own {} kites.", "我养了{}只猫。"])
def test_a_new_count_replaces_the_old(agent, wording):
    for count in (1, 2, 3):
        agent.say(wording.format(count))

    assert ["3" in each["text"] for each in agent.memories()] == [True]
