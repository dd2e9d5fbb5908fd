"""A script, `conda.py FOLDER SPEC...`, that fills a folder with conda-forge packages."""

import asyncio
import os
import shutil
import signal
import sys
from pathlib import Path

import rattler


async def install(folder: Path, specs: list[str]) -> None:
    print(f"Installing {', '.join(specs)} in {folder}", file=sys.stderr)
    # Start clean after an interruption. The packages that did arrive are kept in `downloads`.
    shutil.rmtree(folder, ignore_errors=True)
    downloads = folder.with_name("conda")
    client = rattler.Client.default_client()
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(downloads / "index", client=client, show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, folder, cache_dir=downloads / "packages", client=client, execute_link_scripts=False
    )


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        asyncio.run(install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:  # rattler's errors have no common base
        print(error, flush=True)
        os._exit(1)
    os._exit(0)  # rattler's threads can crash an interpreter that is shutting down
