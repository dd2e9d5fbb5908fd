import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.glossary import Glossary, Term, starter

GLOSSARY = Glossary(starter())


@pytest.mark.parametrize(
    ("entity", "name"),
    [
        ("拜阿司匹靈", "aspirin"),
        (" ＡＳＰＩＲＩＮ ", "aspirin"),
        ("杭州市", "Hangzhou"),
        ("廣州", "Guangzhou"),
        ("xi’an", "Xi'an"),
        ("Sao Paulo", "São Paulo"),
        ("Peanuts", "peanut"),
        ("strawberries", "strawberry"),
        ("tomatoes", "tomato"),
        ("tree-nuts", "tree nut"),
        ("盘尼西林", "penicillin"),
        ("阿莫西林", "amoxicillin"),
        ("头孢", "cephalosporin"),
        ("peanut oil", None),
        ("Pari", None),
        ("", None),
    ],
)
def test_an_entity_has_one_name(entity, name):
    assert GLOSSARY.canonical(entity) == name


def test_no_two_starter_terms_share_a_name():
    for term in starter():
        assert {GLOSSARY.canonical(name) for name in (term.name, *term.aliases)} == {term.name}


@pytest.mark.parametrize(
    ("text", "aliases"),
    [
        ("Who lives in Hangzhou?", ["杭州"]),
        ("我住在杭州市，想去Shanghai玩", ["Hangzhou", "上海"]),
        ("Hangzhou (杭州)", []),
        ("any walnuts?", ["核桃", "胡桃", "核桃仁"]),
        ("氨苄青霉素", ["ampicillin", "氨苄西林"]),
        ("peanut buttery comparison", ["groundnut", "花生", "花生米", "落花生", "花生仁"]),
        ("a minute of code", []),
        ("葡萄牙的大理石", []),
    ],
)
def test_a_mention_brings_the_other_names(text, aliases):
    assert GLOSSARY.aliases_in(text) == aliases


def test_a_later_term_takes_over_a_name_or_an_alias():
    own = [Term("Hangzhou", "city", ("杭城",)), Term("AirPods", "product", ("apple",))]
    glossary = Glossary([*starter(), *own])

    assert glossary.aliases_in("Hangzhou") == ["杭城"]
    assert glossary.canonical("apples") == glossary.canonical("airpod") == "AirPods"
    assert glossary.aliases_in("苹果") == []


def test_a_glossary_may_be_empty():
    assert Glossary([]).aliases_in("aspirin") == []


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(starter()), st.text(st.characters(), max_size=20))
def test_a_name_is_found_after_any_text(term, noise):
    found = GLOSSARY.aliases_in(f"{noise} with {term.name}")
    assert set(term.aliases) <= set(found)
