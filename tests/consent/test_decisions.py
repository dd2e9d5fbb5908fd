from hashlib import sha256

import pytest
from django.db import ProgrammingError

from consent import decisions
from consent.models import ConsentRecord
from profiles.models import Memory

WECHAT, COOKIE = "wechat_openid:o6", "cookie:91f2"
BOTH = "I live in Hangzhou. I'm allergic to peanuts."


def served(agent, **options):
    return str(agent.recall("peanuts in Hangzhou", **options))


def consents(agent, person=None):
    return agent.get(f"people/{agent.person_id(person)}/consents")


def test_a_record_keeps_who_when_how_and_the_notice(new_agent):
    agent = new_agent("strict")
    said = {"purpose": "Meal advice", "notice_version": "2026-03", "method": "checkbox"}

    record = agent.consent("health", True, notice="We keep allergies.\n", **said)

    assert record.items() >= said.items() and record["actor"] == agent.key.actor
    assert record["notice_hash"] == sha256(b"We keep allergies.\n").hexdigest()
    listed = consents(agent)
    assert listed["results"] == [record]
    assert [name for name, allowed in listed["allowed"].items() if allowed] == ["health"]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"category": "mood"}, "category"),
        ({"granted": "perhaps"}, "granted"),
        ({"granted": None}, "granted"),
        ({"method": "asserted"}, "method"),
        ({"notice_hash": "abc"}, "notice_hash"),
        ({"notice": "Words", "notice_hash": "0" * 64}, "notice_hash"),
        ({"purpose": "x" * 201}, "purpose"),
    ],
)
def test_a_bad_decision_names_its_fault_and_makes_nobody(agent, body, field):
    good = {"person": agent.person, "category": "all", "granted": True}

    assert agent.post("consents", 400, **good | body)["error"]["field"] == field
    assert agent.person_id() is None


def test_strict_stores_only_what_a_record_allows_and_points_at_it(new_agent):
    agent = new_agent("strict")
    assert agent.say(BOTH, status=403)["error"]["code"] == "no_consent"
    assert agent.person_id() is None

    record = agent.consent("general", True)

    assert agent.say(BOTH)["removed"] == ["health"]
    assert "peanuts" not in agent.export()
    with agent.tenant.scope():
        assert {str(each.consent_id) for each in Memory.objects.all()} == {record["id"]}


def test_the_database_refuses_to_change_a_record(agent):
    agent.consent("health", False)

    with pytest.raises(ProgrammingError, match="permission denied"), agent.tenant.scope():
        ConsentRecord.objects.update(granted=True)


def test_withdrawing_deletes_that_category_for_good_and_no_other(agent):
    agent.say(BOTH)
    assert "peanuts" in served(agent)

    agent.consent("health", False)

    assert "peanuts" not in served(agent) + agent.export()
    assert agent.recall()["profile"] == {"city": "Hangzhou"}
    agent.consent("health", True)
    assert "peanuts" not in served(agent)
    assert agent.say("I'm allergic to peanuts.")["memories"]


def test_withdrawal_holds_before_its_deletion_has_run(agent, monkeypatch):
    agent.say(BOTH)
    assert "peanuts" in served(agent)

    with monkeypatch.context() as patch:
        patch.setattr(decisions.withdrawn, "fire", lambda *args: 1 / 0)
        agent.consent("health", False)
        assert "peanuts" not in served(agent)
    agent.run_jobs()

    assert "peanuts" not in agent.export()
    assert any("Hangzhou" in text for text in agent.found("Hangzhou"))


def test_a_queued_job_obeys_a_withdrawal(agent):
    agent.say(BOTH, wait=False)

    agent.consent("health", False)
    agent.run_jobs()

    assert "peanuts" not in agent.export()
    assert agent.recall()["profile"] == {"city": "Hangzhou"}


def test_a_withdrawal_before_the_first_write_outranks_the_operators_assertion(agent):
    agent.consent("health", False)

    assert agent.say(BOTH)["removed"] == ["health"]


def test_with_everything_withdrawn_writes_are_refused_and_recall_is_empty(agent):
    agent.say(BOTH)

    agent.consent("all", False)

    agent.say(BOTH, status=403)
    answer = agent.recall("Hangzhou")
    assert (answer["withheld"], answer["context"], answer["results"]) == ("no_consent", "", [])
    assert "Hangzhou" not in agent.export()


def test_a_link_carries_a_withdrawal_and_unlinking_undoes_that(agent):
    agent.say(BOTH)
    agent.consent("health", False, person=WECHAT)

    agent.link(agent.person, WECHAT)

    assert "peanuts" not in served(agent) + served(agent, person=WECHAT)
    assert not consents(agent)["allowed"]["health"]
    assert agent.say("I'm allergic to shellfish.")["removed"] == ["health"]
    agent.unlink(WECHAT)
    assert "peanuts" in served(agent)


def test_a_link_does_not_carry_a_grant(new_agent):
    agent = new_agent("strict")
    agent.consent("all", True)

    agent.link(agent.person, WECHAT)

    agent.say(BOTH, person=WECHAT, status=403)
    agent.consent("all", True)
    agent.say(BOTH, person=WECHAT)


def test_a_stranger_at_the_laptop_decides_only_for_the_cookie(agent):
    agent.say(BOTH)
    agent.link(agent.person, COOKIE)
    agent.consent("finance", False)
    cookie = agent.person_id(COOKIE)

    agent.consent("all", False, person=COOKIE)
    agent.post(f"people/{cookie}/pause")
    assert "peanuts" in served(agent)

    agent.consent("all", True, person=COOKIE)
    assert not consents(agent, COOKIE)["allowed"]["finance"]
    agent.post(f"people/{agent.person_id()}/pause")
    assert agent.post(f"people/{cookie}/resume")["paused"]


def test_a_paused_person_is_kept_but_neither_used_nor_added_to(agent):
    person_id = agent.say(BOTH)["person_id"]

    assert agent.post(f"people/{person_id}/pause") == {"person_id": person_id, "paused": True}

    assert agent.recall()["withheld"] == "paused" and "peanuts" not in served(agent)
    assert agent.say("I like jazz.", status=403)["error"]["code"] == "paused"
    assert "peanuts" in agent.export()
    agent.post(f"people/{person_id}/resume")
    assert "peanuts" in served(agent)


def test_what_a_paused_cookie_said_is_not_used_for_the_person(agent):
    agent.post(f"people/{agent.say(BOTH, person=COOKIE)['person_id']}/pause")

    agent.link(agent.person, COOKIE)

    assert "Hangzhou" not in served(agent)


def test_a_call_can_ask_that_nothing_be_saved(agent):
    assert agent.say(BOTH, save=False)["stored"] == 0
    assert agent.person_id() is None


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "consents"),
        ("GET", "export"),
        ("POST", "pause"),
        ("POST", "resume"),
        ("DELETE", "forget"),
    ],
)
def test_another_tenant_has_no_say(agent, outsider, method, path):
    person_id = agent.save("Likes jazz")["person_id"]

    outsider.call(method, f"people/{person_id}/{path}", 404)
    agent.call(method, f"people/{person_id}/{path}", 200)
