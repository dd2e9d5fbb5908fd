from datetime import UTC, datetime, timedelta

import pytest

from core import events
from profiles import expiry, lifetimes
from tests.agent import days_ago


def lasts(memory):
    until, since = (datetime.fromisoformat(memory[key]) for key in ("valid_until", "valid_from"))
    return (until - since) / timedelta(days=1)


def test_an_older_statement_sent_late_does_not_replace_the_newer_one(agent):
    agent.say("I live in Hangzhou.", at=days_ago(10))
    agent.say("I live in Beijing.", at=days_ago(400))

    assert agent.recall()["profile"] == {"city": "Hangzhou"}
    assert agent.recall(as_of=days_ago(100))["profile"] == {"city": "Beijing"}
    assert agent.recall(as_of=days_ago(500))["profile"] == {}


def test_after_a_move_the_new_city_ranks_first_and_the_old_is_outdated(agent):
    agent.say("I live in Leeds.", at=days_ago(90), id="old")
    agent.say("We moved to Bristol last week.", id="new")

    results = agent.recall("Where do I live?")["results"]

    assert [(each["sources"], each["outdated"]) for each in results] == [
        (["new"], False),
        (["old"], True),
    ]
    assert [each["value"] for each in agent.memories()] == ["Bristol"]
    assert {each["ended"] for each in agent.memories("history=true")} == {None, "superseded"}


def test_moving_back_makes_the_first_city_true_twice(agent):
    for days, city in [(300, "Leeds"), (200, "York"), (100, "Leeds")]:
        agent.say(f"I live in {city}.", at=days_ago(days))

    cities = [agent.recall(as_of=days_ago(days))["profile"]["city"] for days in (250, 150, 50)]

    assert cities == ["Leeds", "York", "Leeds"]


def test_a_repeat_merges_and_a_negation_replaces(agent):
    agent.say("I love olives.", at=days_ago(9))
    agent.say("I really like olives!", at=days_ago(5))
    (liking,) = agent.memories()
    assert len(liking["sources"]) == 2

    agent.say("I don't like olives.")

    assert [each["positive"] for each in agent.memories()] == [False]


def test_each_kind_has_its_lifetime_with_a_little_jitter(agent):
    risks = [agent.save(field="risk_level", value="low", person=f"user:{n}") for n in range(1, 6)]

    assert all(183 <= lasts(each) <= 193 for each in risks)
    assert len({round(lasts(each), 3) for each in risks}) > 1
    assert 730 <= lasts(agent.save("I love jazz.")) <= 767
    assert 7 <= lasts(agent.save("On a course", kind="temporary")) <= 7.4
    assert 0.9 < lasts(agent.say("I feel like noodles today.")["memories"][0]) <= 1.1
    assert agent.save("I'm allergic to latex.")["valid_until"] is None


def test_an_expired_value_is_history_and_is_announced_once(agent, later, monkeypatch):
    memory = agent.save(field="risk_level", value="high")
    heard = []
    monkeypatch.setattr(events.happened, "fire", heard.append)
    assert agent.recall()["profile"] == {"risk_level": "high"}

    later(days=200)
    expiry.note_expired(agent.tenant)
    expiry.note_expired(agent.tenant)

    assert agent.recall()["profile"] == {}
    assert agent.memories("history=true")[0]["ended"] == "expired"
    assert [(each.action, str(each.ids[0])) for each in heard] == [("memory.expired", memory["id"])]


def test_saying_it_again_starts_its_lifetime_afresh(agent):
    agent.save(field="risk_level", value="high", at=days_ago(400))
    assert agent.recall()["profile"] == {}

    agent.save(field="risk_level", value="high", status=200)

    assert agent.recall()["profile"] == {"risk_level": "high"}
    assert agent.recall(as_of=days_ago(100))["profile"] == {}


def test_yesterday_counts_from_the_message_in_the_persons_zone(agent):
    said = agent.say("我昨天搬到了成都。", at="2026-03-04T17:00:00Z", timezone="Asia/Shanghai")

    # That is one in the morning of 5 March there.
    assert said["memories"][0]["valid_from"] == "2026-03-03T16:00:00Z"


@pytest.mark.parametrize(
    ("kind", "category", "days", "weight"),
    [
        ("constraint", "health", 9000, 1),
        ("preference", "general", 2, 0.95**2),
        ("preference", "general", 9000, 0.3),
        ("temporary", "general", 1, 0.5),
    ],
)
def test_decay(kind, category, days, weight):
    then = datetime(2000, 1, 1, tzinfo=UTC)

    assert lifetimes.weight(kind, category, then, then + timedelta(days=days)) == weight


def test_repeated_behaviour_outranks_a_stated_preference(agent):
    agent.say("I don't like coffee.", at=days_ago(30))
    for days in (3, 2):
        agent.save("I like coffee.", source="behaviour", at=days_ago(days))
    assert [each["positive"] for each in agent.memories("status=active")] == [False]

    agent.save("I like coffee.", source="behaviour")

    assert [each["positive"] for each in agent.memories("status=active")] == [True]


def test_no_behaviour_or_guess_ends_an_allergy_but_plain_words_do(agent):
    agent.say("I'm allergic to peanuts.", at=days_ago(30))
    for days in range(5, 1, -1):
        agent.save("I'm not allergic to peanuts.", source="behaviour", at=days_ago(days))
    agent.say("I'm not allergic to peanuts.", source="voice", at=days_ago(1))
    assert any(each["positive"] for each in agent.recall()["constraints"])

    agent.say("I'm not allergic to peanuts any more.")

    assert not any(each["positive"] for each in agent.recall()["constraints"])


def test_a_second_birthday_is_disputed_until_it_is_confirmed(agent):
    agent.save(field="birthday", value="1990-01-31", at=days_ago(5))
    second = agent.save(field="birthday", value="1991-02-28")
    assert second["status"] == "disputed"
    assert agent.recall()["profile"] == {"birthday": "1990-01-31"}

    agent.post(f"memories/{second['id']}/confirm")

    assert agent.recall()["profile"] == {"birthday": "1991-02-28"}


@pytest.mark.parametrize(
    ("before", "after", "both_hold"),
    [
        ("I work at Acme.", "Got laid off yesterday.", False),
        ("I'm single.", "I got married in June!", False),
        ("I love coffee.", "I don't drink coffee anymore.", False),
        ("I can't eat cheese.", "I love cheese.", True),
    ],
)
def test_a_change_ends_what_it_contradicts_in_other_words(agent, before, after, both_hold):
    agent.say(before, at=days_ago(400), id="before")
    agent.say(after, id="after")

    sources = {name for each in agent.memories() for name in each["sources"]}

    assert sources == ({"before", "after"} if both_hold else {"after"})


def test_the_rest_of_an_outdated_message_is_still_found_first(agent):
    agent.say("I live in Leeds. The bicycle is chained behind the shed.", at=days_ago(90), id="old")
    agent.say("We moved to Bristol last week.")

    assert agent.recall("Where is the bicycle?")["results"][0]["sources"] == ["old"]
