"""Times every REST route, client call and command, at a small size and a large one.

usage: uv run python -m bench.breadth SUITE.jsonl [--home FOLDER] [--only routes|graph|commands]

Small is a person with 20 messages, in a tenant of 4 people. Large is one with 10,000, among 1,000
others. Each part runs on a copy of the filled home. A figure is the median of three calls, or the
only one where a call cannot be repeated. A command's time includes starting Python.

Pages are timed by bench.dashboard_speed and bench.console_pages, and a large graph by
bench.graph_speed.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import httpx

from bench import breadth_calls, filled, served
from bench.breadth_calls import Timer, Tour
from bench.filled import Cohort, Filled

#: The first cohort's people are the ones called for. Each can be erased once.
SIZES = {"small": [Cohort(3, 20)], "large": [Cohort(3, 10_000), Cohort(1000, 20)]}
PARTS = ("routes", "graph", "commands")


def commands(http: httpx.Client, person: str, timer: Timer, folder: Path, large: bool) -> None:
    def run(name: str, *arguments: str) -> str:
        line = [served.KEEPWELL, *name.split(), *arguments]
        return timer(
            f"`keepwell {name}`", lambda: subprocess.check_output(line, cwd=folder, text=True)
        )

    (folder / "people.csv").write_text(breadth_calls.PROFILES)
    run("recall", "What do I like?", "--person", person)
    run("import", "people.csv")
    for name in "cleanup", "reembed", "audit verify", "audit export", "rotate tenant":
        run(name)
    run("backup", "backup")
    person_id = served.Caller(http).call("POST", "people/lookup", {"person": person})["person_id"]
    (folder / "receipt.json").write_bytes(http.delete(f"/api/v1/people/{person_id}/forget").content)
    run("verify-erasure", "receipt.json")
    if large:
        return  # The rest read no person's rows.
    run("key revoke", run("key create", "timing").strip())
    run("archive keygen", "archive.key")
    run("archive export", "archive.out")
    run("staff create", "timing")
    run("audit prune", "--keep-days", "365")
    for name in "tenant settings", "rotate root":
        run(name)
    run("tenant create", "another")


@contextmanager
def copy_of(kept: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KEEPWELL_HOME"] = f"{folder}/home"
        subprocess.run(["cp", "-a", kept, os.environ["KEEPWELL_HOME"]], check=True)
        yield Path(folder)


def measure(part: str, size: str, kept: Path, home: Filled, timer: Timer) -> set[str]:
    """Returns the routes that the server says it has."""
    person = SIZES[size][0].identifiers[0]
    with copy_of(kept) as folder:
        with breadth_calls.receiver() as hook_url, served.serving(home.key) as http:
            paths = http.get("/api/schema/?format=json").json()["paths"]
            if part == "routes":
                Tour(http, home, person, timer).routes(hook_url)
            elif part == "graph":
                Tour(http, home, person, timer).graph()
            else:
                commands(http, person, timer, folder, size == "large")
        if part == "commands":
            line = [served.KEEPWELL, "restore", "backup", "--replace"]
            timer("`keepwell restore`", lambda: subprocess.check_output(line, cwd=folder))
    return {
        f"`{method.upper()} {path.removeprefix('/api/v1/')}`"
        for path, methods in paths.items()
        for method in methods
    }


def main() -> None:
    parser = filled.parser(__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    options, timers, routes = parser.parse_args(), {size: Timer() for size in SIZES}, set()
    parts = options.only or PARTS
    with tempfile.TemporaryDirectory() as scratch:
        for size, cohorts in SIZES.items():
            kept = Path(options.home or scratch) / f"breadth-{size}"
            with filled.home(argparse.Namespace(suite=options.suite, home=kept), *cohorts) as home:
                for part in parts:
                    routes |= measure(part, size, kept, home, timers[size])
    print("| Call | Small | Large |\n|---|--:|--:|")
    for name in timers["small"].seconds:
        times = [timer.seconds.get(name) for timer in timers.values()]
        cells = [f"{median(each) * 1000:,.0f} ms" if each else "" for each in times]
        print(f"| {name} | {' | '.join(cells)} |")
    timed = {name[: name.rindex("`") + 1] for name in timers["small"].seconds}
    if {"routes", "graph"} <= set(parts) and (missed := routes - timed):
        print("\nNot timed:", ", ".join(sorted(missed)))


if __name__ == "__main__":
    main()
