"""Reads histories from a suite, or from LoCoMo's and LongMemEval's files as they are published."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

History = dict[str, Any]
ADVERSARIAL = 5  # LoCoMo's category of questions that have no answer


def read(path: Path) -> list[History]:
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".jsonl":
        histories = [json.loads(line) for line in text.split("\n") if line.strip()]
    else:
        rows = json.loads(text)
        histories = [_locomo(row) if "conversation" in row else _longmemeval(row) for row in rows]
    return [
        history | {"suite": path.stem, "person": f"{path.stem}-{number}"}
        for number, history in enumerate(histories)
    ]


def _locomo(sample: dict[str, Any]) -> History:
    talk, messages = sample["conversation"], []
    for session in filter(re.compile(r"session_\d+").fullmatch, talk):
        start = datetime.strptime(
            f"{talk[f'{session}_date_time']} +0000", "%I:%M %p on %d %B, %Y %z"
        )
        for n, turn in enumerate(talk[session]):
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            role = "user" if turn["speaker"] == talk["speaker_a"] else "assistant"
            message = _message(turn["dia_id"], session, role, turn["text"] + photo, start, n)
            messages.append(message | {"name": turn["speaker"]})
    known = {message["id"] for message in messages}
    questions = [
        {"query": each["question"], "answer": str(each["answer"]), "evidence": evidence}
        for each in sample["qa"]
        if each["category"] != ADVERSARIAL
        # Some entries hold several ids, and a few name no turn.
        if (evidence := sorted(known.intersection(re.findall(r"D\d+:\d+", str(each["evidence"])))))
    ]
    return {"messages": messages, "questions": questions}


def _longmemeval(case: dict[str, Any]) -> History:
    messages, evidence = [], []
    sessions = zip(case["haystack_dates"], case["haystack_sessions"], strict=True)
    for session, (date, turns) in enumerate(sessions):
        start = datetime.strptime(date, "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC)
        for n, turn in enumerate(turns):
            name = f"{session}:{n}"
            messages.append(_message(name, str(session), turn["role"], turn["content"], start, n))
            evidence += [name] if turn.get("has_answer") else []
    question = {"query": case["question"], "answer": str(case["answer"]), "evidence": evidence}
    return {"messages": messages, "questions": [question | {"asked": case["question_date"]}]}


def _message(name: str, session: str, role: str, text: str, start: datetime, n: int) -> History:
    at = (start + timedelta(seconds=n)).isoformat()
    return {"id": name, "session": session, "role": role, "content": text, "at": at}
