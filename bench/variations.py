"""Histories derived from the suites, for what they lack: messy chat, the assistant's words,
people who have said little, and queries with no answer."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.suites import History, Message, Question

EXAMPLES = tomllib.loads((Path(__file__).parent / "data/ranker_examples.toml").read_text("utf-8"))
OFF_TOPIC = [Question(text, frozenset()) for text in EXAMPLES["off_topic"]]
FOLDS = 5
TYPO_RATE = 0.06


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


def _examples(role: str, history: History) -> Iterator[tuple[Message, list[Question]]]:
    """The examples of the history's fold, so that none is both fitted and tested on."""
    for text, *queries in EXAMPLES[role][history.number % FOLDS :: FOLDS]:
        message = replace(history.messages[0], id=text, role=role, speaker="", text=text)
        yield message, [Question(query, frozenset([text])) for query in queries]


def planted(history: History, role: str) -> History:
    """The history with examples said in it: half amid other talk, half in sessions of their own."""
    chance = random.Random(f"{history.suite} {history.number} {role}")
    messages, questions = list(history.messages), []
    for message, asked in _examples(role, history):
        at = chance.randrange(len(messages))
        session = chance.choice([messages[at].session, message.id])
        messages.insert(at, replace(message, session=session, at=messages[at].at))
        questions += asked
    return History(f"planted {role}", history.number, messages, questions)


def short(history: History) -> Iterator[History]:
    """Histories of 1, 3 and 20 messages, with questions that they answer and ones they do not."""
    chance = random.Random(f"{history.suite} {history.number}")
    cases = [
        ([m], asked) for role in ("user", "assistant") for m, asked in _examples(role, history)
    ]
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


def variations(history: History) -> Iterator[History]:
    # Named speakers are two people talking, who type otherwise than one who asks an assistant.
    if all(message.speaker for message in history.messages):
        yield in_bursts(history)
    yield planted(history, "assistant")
    yield planted(history, "user")
    yield off_topic(history)
    yield from short(history)
