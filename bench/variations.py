"""Histories derived from the suites, for what they lack: messy chat, the assistant's words,
people who have said little, and queries with no answer."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.suites import History, Message, Question
from language.claims import extract
from language.embeddings import Embedder

EXAMPLES = tomllib.loads((Path(__file__).parent / "data/ranker_examples.toml").read_text("utf-8"))
OFF_TOPIC = [Question(text, frozenset()) for text in EXAMPLES["off_topic"]]
PLANTED = "user", "assistant", "answer"
FOLDS = 5
TYPO_RATE = 0.06
_FIRST_PERSON = re.compile(r"\b(?:I|me|[Mm]y)\b|我")


def in_bursts(history: History) -> History:
    """The same talk as people type it: a sentence at a time, carelessly. Parts keep their id."""
    chance = random.Random(history.number)

    def misspell(word: re.Match[str]) -> str:
        text = word[0]
        if chance.random() > TYPO_RATE:
            return text
        at = chance.randrange(1, len(text) - 1)
        slips = text[at + 1], text[at + 1] + text[at], text[at] * 2 + text[at + 1]
        return text[:at] + chance.choice(slips) + text[at + 2 :]

    def typed(sentence: str) -> str:
        sentence = re.sub(r"[a-z]{5,}", misspell, sentence)
        return sentence.lower().rstrip(".!?") if chance.random() < 0.3 else sentence

    messages = [
        replace(message, text=typed(sentence))
        for message in history.messages
        for sentence in re.split(r"(?<=[.!?])\s+", message.text.strip())
    ]
    return replace(history, suite=f"{history.suite} in bursts", messages=messages)


def _examples(kind: str, history: History) -> Iterator[tuple[list[Message], list[Question]]]:
    """The examples of the history's fold, so that none is both fitted and tested on."""
    roles = ["assistant", "user"] if kind == "answer" else [kind]
    for example in EXAMPLES[kind][history.number % FOLDS :: FOLDS]:
        said = [
            replace(history.messages[0], id=text, role=role, speaker="", text=text)
            for role, text in zip(roles, example, strict=False)
        ]
        yield said, [Question(query, frozenset([said[-1].id])) for query in example[len(roles) :]]


def planted(history: History, kind: str) -> History:
    """The history with examples said in it: half amid other talk, half in sessions of their own."""
    chance = random.Random(f"{history.suite} {history.number} {kind}")
    messages, questions = list(history.messages), []
    for said, asked in _examples(kind, history):
        at = chance.randrange(len(messages))
        session = chance.choice([messages[at].session, said[0].id])
        if kind == "user" and history.messages[0].speaker:
            # The other speaker's "I" is not the asker's.
            decoy = replace(said[0], id="decoy", role="assistant", session=f"decoy {said[0].id}")
            messages.insert(chance.randrange(at, len(messages)), decoy)
        if kind == "user" and chance.random() < 1 / 3:
            said = [replace(said[0], role="memory")]
        messages[at:at] = [replace(m, session=session, at=messages[at].at) for m in said]
        questions += asked
    return History(f"planted {kind}", history.number, messages, questions)


def by_date(history: History) -> History:
    """Questions that name only a day. What the person said on it is the evidence."""
    chance = random.Random(f"{history.suite} {history.number}")
    questions = []
    for message in chance.sample(history.messages, min(3, len(history.messages))):
        day = message.at.date()
        said = [m for m in history.messages if m.at.date() == day and m.role == "user"]
        fullest = sorted(said, key=lambda m: len(m.text))[-4:]
        text = chance.choice(EXAMPLES["by_date"]).format(day=day)
        questions += [Question(text, frozenset(m.id for m in fullest))] if said else []
    return replace(history, suite="by date", questions=questions)


def between_people(history: History) -> History:
    """The same talk between two named people, asked about in the third person.

    In every other history the two swap roles, so that a role says nothing of who is meant.
    """
    names = {"user": "Ada", "assistant": "Ben"}
    swapped = {"user": "assistant", "assistant": "user"} if history.number % 2 else {}
    messages = [
        replace(m, speaker=names.get(m.role, ""), role=swapped.get(m.role, m.role))
        for m in history.messages
    ]
    questions = [
        replace(question, text=text)
        for question in history.questions
        if (text := _FIRST_PERSON.sub("Ada", question.text)) != question.text
    ]
    return History("between people", history.number, messages, questions)


def with_memories(history: History, embedder: Embedder) -> History:
    """The history as it is indexed: with what is extracted from it, under its source's id."""
    memories = [
        replace(message, role="memory", speaker="", text=claim.text)
        for message in history.messages
        if message.role == "user"
        for claim in extract(message.text, message.at, embedder)
    ]
    return replace(history, messages=history.messages + memories)


def short(history: History) -> Iterator[History]:
    """Histories of 1, 3 and 20 messages, with questions that they answer and ones they do not."""
    chance = random.Random(f"{history.suite} {history.number}")
    cases = [case for kind in PLANTED for case in _examples(kind, history)]
    for question in chance.sample(history.questions, min(8, len(history.questions))):
        cases.append(([m for m in history.messages if m.id in question.evidence], [question]))
    for said, questions in chance.sample(cases, min(12, len(cases))):
        size = chance.choice([1, 3, 20])
        start = chance.randrange(max(1, len(history.messages) - size))
        others = [m for m in history.messages[start : start + size] if m not in said]
        messages = others[: max(0, size - len(said))] + said
        unanswered = chance.sample(OFF_TOPIC, 2)
        yield History(f"{size} said", history.number, messages, questions + unanswered)


def off_topic(history: History) -> History:
    return replace(history, suite="off topic", questions=OFF_TOPIC[history.number % FOLDS :: FOLDS])


def variations(history: History, embedder: Embedder) -> Iterator[History]:
    """The history itself, then those derived from it."""
    yield with_memories(history, embedder)
    # Named speakers are two people talking, who type otherwise than one who asks an assistant.
    if all(message.speaker for message in history.messages):
        yield in_bursts(history)
    else:
        yield between_people(history)
    yield from (planted(history, kind) for kind in PLANTED)
    yield by_date(history)
    yield off_topic(history)
    yield from short(history)
