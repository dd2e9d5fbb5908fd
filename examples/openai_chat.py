"""A chat in the terminal that remembers you between runs.

usage: uv run python examples/openai_chat.py user:42

It reads KEEPWELL_API_KEY and OPENAI_API_KEY. For another provider, set OPENAI_BASE_URL and MODEL.
"""

import os
import sys
from uuid import uuid4

from openai import OpenAI
from openai.types.chat import ChatCompletionMessageParam

from keepwell import Keepwell, KeepwellError
from keepwell.openai import wrap

MODEL = os.getenv("MODEL", "gpt-5-mini")


def warn(error: KeepwellError) -> None:
    print(f"[{error}]", file=sys.stderr)


def chat(person: str) -> None:
    llm = wrap(OpenAI(), Keepwell(), person=person, session=uuid4().hex, on_error=warn)
    messages: list[ChatCompletionMessageParam] = []
    print("Say something. Ctrl-D ends the chat.")
    for line in filter(None, map(str.strip, sys.stdin)):
        messages.append({"role": "user", "content": line})
        reply = ""
        for chunk in llm.chat.completions.create(model=MODEL, messages=messages, stream=True):
            if chunk.choices and (text := chunk.choices[0].delta.content):
                print(text, end="", flush=True)
                reply += text
        print()
        messages.append({"role": "assistant", "content": reply})


if __name__ == "__main__":
    chat(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
