import numpy as np
from django.db import connection

from profiles import embedding, glossary
from profiles.models import Term


def test_three_names_for_one_drug_are_one_memory(agent):
    for text in ("I'm allergic to aspirin.", "我对阿司匹林过敏。", "我对拜阿司匹灵过敏。"):
        agent.say(text)

    (memory,) = agent.memories()

    assert len(memory["sources"]) == 3


def test_near_names_of_drugs_stay_apart(agent):
    agent.post("glossary", terms=[{"name": "hydroxyzine"}, {"name": "cephalosporin"}])
    for drug in ("penicillin", "cephalosporin", "hydroxyzine", "hydralazine"):
        agent.say(f"I'm allergic to {drug}.")

    assert len(agent.recall()["constraints"]) == 4


def test_a_tenants_own_alias_merges_and_finds(agent, outsider):
    agent.post("glossary", terms=[{"name": "Zorblax", "aliases": ["ZX9"]}])
    for each in (agent, outsider):
        each.say("I love Zorblax.")
        each.say("I love ZX9.")

    assert (len(agent.memories()), len(outsider.memories())) == (1, 2)


def test_a_small_tenant_finds_its_nearest_term_beside_a_large_one(agent, outsider):
    agent.post("glossary", terms=[{"name": "Longjing green tea"}])
    near = embedding.built_in().embed(["Longjing green teas"])[0]
    crowd = near + np.random.default_rng(1).normal(0, 0.002, (300, near.size))
    with outsider.tenant.scope():
        Term.objects.bulk_create(Term(name=str(n), vector=each) for n, each in enumerate(crowd))

    with agent.tenant.scope(), connection.cursor() as cursor:
        agent.tenant.revise()
        cursor.execute("SET LOCAL enable_sort = off")  # so that the shared index is scanned
        assert glossary.canonical("Longjing green teas", exactly=False) == "Longjing green tea"
        assert glossary.canonical("Assam black tea", exactly=False) == "Assam black tea"
