"""How often an LLM answers rightly from what a system retrieved, as the same LLM judges it."""

import json
from typing import Any

from openai import OpenAI

from bench.peers.trial import RESULTS

ANSWER = "Answer the question from the dated messages alone, briefly. If they do not say, say so."
JUDGE = "Does the response give the expected answer, in any wording? Reply with yes or no alone."


class Examiner:
    def __init__(self, url: str, model: str, api_key: str) -> None:
        self._client, self._model = OpenAI(base_url=url, api_key=api_key or "none"), model

    def is_right(self, history: dict[str, Any], question: dict[str, Any], found: list[str]) -> bool:
        """Every system's reader gets the same thing: the first ten messages that it found."""
        wanted = set(list(dict.fromkeys(found))[:RESULTS])
        messages = [each for each in history["messages"] if each["id"] in wanted]
        asked = {"question": question["query"], "today": question.get("asked")}
        response = self._ask(ANSWER, asked | {"messages": messages})
        verdict = self._ask(JUDGE, asked | {"expected": question["answer"], "response": response})
        return verdict.strip().lower().startswith("yes")

    def _ask(self, task: str, data: dict[str, Any]) -> str:
        messages: Any = [
            {"role": "system", "content": task},
            {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
        ]
        answer = self._client.chat.completions.create(model=self._model, messages=messages)
        return answer.choices[0].message.content or ""
