"""Takes the README's two screenshots from a fresh demo: `uv run python bench/screenshots.py`."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

IMAGES = Path(__file__).parents[1] / "docs/images"
STORES = ("DATABASE_URL", "MIGRATE_DATABASE_URL", "REDIS_URL", "NEO4J_URL")


@contextmanager
def demo() -> Iterator[str]:
    """What `serve --demo` prints, in a home of its own."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        command = ["keepwell", "serve", "--demo", f"--port={free.getsockname()[1]}"]
    environment = {name: value for name, value in os.environ.items() if name not in STORES}
    with tempfile.TemporaryDirectory() as home:
        environment |= {"KEEPWELL_HOME": home, "KEEPWELL_PUBLIC_URL": ""}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as serve:
            try:
                printed = ""
                for line in serve.stdout or ():
                    if line.startswith("Try it"):
                        break
                    printed += line
                yield printed
            finally:
                serve.terminate()


def printed_after(label: str, printed: str) -> list[str]:
    if line := re.search(rf"^ +{label} +(.+)", printed, re.MULTILINE):
        return line[1].split()
    raise SystemExit(f"The demo did not start:\n{printed}")


def dashboard(page: Page, printed: str) -> None:
    page.goto(printed_after("Dashboard", printed)[0])
    page.get_by_role("button", name="Open my page").click()
    page.wait_for_url("**/me/")


def console(page: Page, printed: str) -> None:
    url, login, _, password = printed_after("Console", printed)
    page.goto(url)
    page.locator("[name=username]").fill(login)
    page.locator("[name=password]").fill(password)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name="Not now").click()
    page.get_by_label("Find a person").fill("user:phileas")
    page.keyboard.press("Enter")
    page.get_by_label("Reason", exact=True).fill("Ticket 80: check his allergies")
    with page.expect_navigation():
        page.get_by_role("button", name="Reveal").click()


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with demo() as printed, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for visit in dashboard, console:
            page = browser.new_page(viewport={"width": 1200, "height": 860})
            visit(page, printed)
            page.mouse.move(0, 0)
            page.screenshot(path=IMAGES / f"{visit.__name__}.png")


if __name__ == "__main__":
    main()
