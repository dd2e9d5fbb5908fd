"""`keepwell-mcp`. It finds Keepwell through KEEPWELL_URL and KEEPWELL_API_KEY."""

import argparse
import os
import sys
from contextlib import suppress
from datetime import timedelta
from importlib.util import find_spec

from keepwell import AsyncKeepwell, KeepwellError


def main() -> None:
    parser = argparse.ArgumentParser("keepwell-mcp", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    stdio = commands.add_parser("stdio", help="Serve one person over standard input and output.")
    http = commands.add_parser("http", help="Serve whoever each request's token names, at /mcp.")
    http.add_argument("--host", default="127.0.0.1")
    http.add_argument("--port", type=int, default=8001)
    token = commands.add_parser("token", help="Print a token for one person.")
    token.add_argument("--days", type=float, default=30)
    for command in (stdio, token):
        command.add_argument("--person", required=True, type=_person, help="Such as user:42.")
    options = parser.parse_args()
    if not find_spec("mcp"):
        sys.exit("Install keepwell-client with its mcp extra.")
    try:
        with suppress(KeyboardInterrupt):
            _run(options)
    except KeepwellError as error:
        sys.exit(str(error))


def _run(options: argparse.Namespace) -> None:
    from mcp.server.auth.settings import AuthSettings
    from pydantic import AnyHttpUrl

    from keepwell.mcp.server import build
    from keepwell.mcp.tokens import Tokens

    if options.command == "stdio":
        return build(AsyncKeepwell(), options.person).run()
    try:
        tokens = Tokens(os.getenv("KEEPWELL_MCP_SECRET", ""))
    except ValueError as error:
        sys.exit(f"KEEPWELL_MCP_SECRET: {error}")
    if options.command == "token":
        return print(tokens.issue(options.person, timedelta(days=options.days)))
    # The SDK asks for an issuer, but shows it to nobody when there is no resource URL.
    auth = AuthSettings(issuer_url=AnyHttpUrl("http://localhost"), resource_server_url=None)
    return build(AsyncKeepwell(), token_verifier=tokens, auth=auth).run(
        "streamable-http", host=options.host, port=options.port, stateless_http=True
    )


def _person(text: str) -> str:
    if ":" not in text and len(text) != len("00000000-0000-0000-0000-000000000000"):
        raise argparse.ArgumentTypeError("write an identifier as kind:value, like user:42")
    return text
