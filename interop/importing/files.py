"""The files to read, in what was given: one file, an archive or an unpacked folder."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from core import limits
from core.errors import Invalid, TooLarge

ZIP = b"PK\x03\x04"
HAS_PASSWORD = 1
#: What `zipfile` lets through for a version, a name or an offset that makes no sense.
BAD_HEADER = (NotImplementedError, ValueError, OverflowError, OSError)
#: ChatGPT splits a long history into conversations-000.json and on. Its privacy portal puts
#: those in archives of their own, inside the one that it sends.
CONVERSATIONS = re.compile(r"conversations([-_ ].*)?\.(json|zip)", re.IGNORECASE)
READABLE = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx")


class Unreadable(Invalid):
    """A file of which nothing more can be read."""

    code = "unreadable"


@dataclass(frozen=True)
class File:
    name: str
    size: int
    #: Each call gives a new, seekable reader.
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    def head(self) -> bytes:
        with self.open() as file:
            return file.read(2**16)


def at_path(path: Path) -> list[File]:
    if path.is_file():
        return unpacked(_on_disk(path, path.name))
    if not path.is_dir():
        raise Unreadable(f"{path} is not a file or a folder.")
    inside = (each for each in path.rglob("*") if each.is_file())
    chosen = _chosen([_on_disk(each, each.relative_to(path).as_posix()) for each in inside])
    return [file for each in chosen for file in unpacked(each)]


def unpacked(file: File, levels: int = 2) -> list[File]:
    """The file itself, or the parts of it to read if it is an archive. Nothing is written out."""
    if not file.head().startswith(ZIP):
        return [file]
    with _archive(file) as archive:
        parts = [
            File(each.filename, each.file_size, partial(_member, file, each.filename))
            for each in archive.infolist()
        ]
    if any(each.name == "xl/workbook.xml" for each in parts):
        return [file]
    if not levels:
        raise Unreadable("This is an archive within an archive within another. Unpack it first.")
    return _within_limit(
        [inner for each in _within_limit(_chosen(parts)) for inner in unpacked(each, levels - 1)]
    )


def _on_disk(path: Path, name: str) -> File:
    return File(name, path.stat().st_size, lambda: path.open("rb"))


def _chosen(files: list[File]) -> list[File]:
    """An export's conversations, without its account details and uploads. Otherwise, all."""
    paths = {
        file: PurePosixPath(file.name)
        for file in sorted(files, key=lambda file: file.name)
        if not any(part.startswith(".") for part in PurePosixPath(file.name).parts)
    }
    chosen = [file for file, path in paths.items() if CONVERSATIONS.fullmatch(path.name)]
    chosen = chosen or [file for file, path in paths.items() if path.suffix.lower() in READABLE]
    if not chosen:
        raise Unreadable(f"There is no conversations.json here, and no {', '.join(READABLE)} file.")
    return chosen


def _within_limit(files: list[File]) -> list[File]:
    # The sizes are the archive's own word, and `zipfile` reads no further than that.
    if sum(file.size for file in files) > limits.IMPORT_BYTES:
        raise TooLarge(f"An archive may unpack to at most {limits.IMPORT_BYTES >> 30} GB.")
    return files


@contextmanager
def _archive(file: File) -> Iterator[ZipFile]:
    with file.open() as outer, _unless_damaged(BadZipFile, zlib.error, EOFError):
        with _unless_damaged(*BAD_HEADER):
            archive = ZipFile(outer)
        with archive:
            yield archive


@contextmanager
def _unless_damaged(*errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise Unreadable("The archive is damaged or cut short. Download it again.") from error


@contextmanager
def _member(file: File, name: str) -> Iterator[IO[bytes]]:
    with _archive(file) as archive:
        entry = archive.getinfo(name)
        # The other ways of packing are unpacked a block at a time, however large that comes out.
        if entry.flag_bits & HAS_PASSWORD or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise Unreadable("The archive has a password, or is packed unusually. Unpack it first.")
        with _unless_damaged(*BAD_HEADER):
            member = archive.open(entry)
        with member:
            yield member
