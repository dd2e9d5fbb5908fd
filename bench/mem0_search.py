"""mem0's search route beside Keepwell's own recall: one server, one history, calls in turn.

usage: uv run python -m bench.mem0_search
"""

import time
from collections import defaultdict
from itertools import product
from statistics import median, quantiles

from bench.served import new_home, serving

THINGS = "tea", "jazz", "chess", "rowing", "pottery", "trains", "ferns", "bread", "maps", "kites"
PLACES = "Leeds", "Hangzhou", "Ghent", "Porto", "Osaka", "Quito"
WORDINGS = (
    "I spent the weekend in {1} with a friend who is keen on {0}.",
    "Can you suggest a shop for {0} in {1}?",
    "The {0} club in {1} meets on Thursdays, which is awkward.",
    "I like {0}.",
    "My sister moved to {1} and took up {0}.",
)
ROUNDS = 5


def main() -> None:
    topics = list(product(THINGS, PLACES))
    times = defaultdict(list)
    with new_home() as key, serving(key) as http:
        for run in ("r1", "r2"):
            said = [{"role": "user", "content": w.format(*t)} for t in topics for w in WORDINGS]
            body = {"messages": said, "user_id": "1", "run_id": run}
            http.post("/mem0/v3/memories/add/", json=body).raise_for_status()
        search, user = "/mem0/v3/memories/search/", {"user_id": "1"}
        routes = {
            "recall": ("/api/v1/recall", {"person": "user:1"}),
            "mem0 search": (search, {"filters": user}),
            "mem0 search, one run": (search, {"filters": user | {"run_id": "r1"}}),
        }
        for (thing, place), (name, (path, body)) in product(topics * ROUNDS, routes.items()):
            start = time.perf_counter()
            answer = http.post(path, json=body | {"query": f"Who does {thing} in {place}?"})
            times[name].append((time.perf_counter() - start) * 1000)
            assert answer.json()["results"]
    print(f"{len(said) * 2} messages, {len(topics) * ROUNDS} calls each")
    for name, taken in times.items():
        ratio, p95 = median(taken) / median(times["recall"]), quantiles(taken, n=20)[-1]
        print(f"{name:22} median {median(taken):.2f} ms  p95 {p95:.2f} ms  {ratio:.2f} of recall")


if __name__ == "__main__":
    main()
