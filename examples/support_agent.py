"""A tea shop's LangGraph agent meets one fictional customer on the web, and then on WeChat.

usage: uv run python examples/support_agent.py

It reads KEEPWELL_API_KEY and OPENAI_API_KEY. For another provider, set OPENAI_BASE_URL and MODEL.
"""

import os
import time
from uuid import uuid4

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from keepwell import Keepwell
from keepwell.langgraph import MemoryNodes, MemoryState

PROMPT = "You are the support agent of a tea shop. Be brief."

memory, model = Keepwell(), ChatOpenAI(model=os.getenv("MODEL", "gpt-5-mini"))
nodes = MemoryNodes(memory)
builder = StateGraph(MemoryState)
builder.add_sequence([("generate", nodes.generate(model, PROMPT)), ("update", nodes.update())])
graph = builder.add_edge(START, "generate").compile(InMemorySaver())


def say(person: str, thread: str, text: str) -> None:
    state = graph.invoke(
        {"messages": [HumanMessage(text)]},
        {"configurable": {"thread_id": thread}},
        context={"person": person},
    )
    print(f"Customer: {text}\nAgent: {state['messages'][-1].text}")


def greet(person: str, thread: str) -> None:
    welcome = memory.welcome(person, session=thread)
    prompt = [SystemMessage(f"{PROMPT}\n\n{welcome.context}"), HumanMessage("Hello")]
    print(f"Agent: {model.invoke(prompt).text}")


def main() -> None:
    on_the_web, on_wechat = f"user:{uuid4().hex}", f"wechat_openid:{uuid4().hex}"

    print("On the web")
    say(on_the_web, "web", "My name is Ada. I'm allergic to peanuts.")
    say(on_the_web, "web", "How do I brew Longjing tea?")

    # Memories are made in the background. A real customer is slower to come back than this.
    for _ in range(100):
        if any("Longjing" in topic.text for topic in memory.welcome(on_the_web).topics):
            break
        time.sleep(0.1)

    print("\nOn WeChat, after signing in there")
    memory.link(on_the_web, on_wechat)
    greet(on_wechat, "wechat")
    say(on_wechat, "wechat", "有什么配茶的点心推荐吗？")

    print(f"\nWhat the agent knows\n{memory.recall(on_wechat, 'snacks').context}")
    memory.forget(on_wechat)


if __name__ == "__main__":
    main()
