"""Work that a later run need not repeat. The folder can be deleted at any time."""

import hashlib
import json
import os
import pickle
import sqlite3
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from model.core.files import digest, file_sha256, temporary_sibling

Value = TypeVar("Value")

MOST_KEPT = 8  # files of one name
ABANDONED_SECONDS = 3600  # a scratch file unwritten for so long was left by a killed process


def cache_folder() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "paired-nmn"
    return Path(os.environ.get("PAIRED_NMN_CACHE") or usual)


def kept(name: str, inputs: Iterable[Any], compute: Callable[[], Value]) -> Value:
    """What `compute` gave before for equal inputs and the same code, or else what it gives now."""
    computed = cache(compute)
    code = Path(__file__).parent
    file = kept_file(name, inputs, code, lambda file: pickle.dump(computed(), file))
    with file or nullcontext():
        return pickle.load(file) if file and not computed.cache_info().currsize else computed()


def kept_file(
    name: str, inputs: Iterable[Any], code: Path, write: Callable[[BinaryIO], None]
) -> BinaryIO | None:
    """What `write` wrote for equal inputs and the same `code` folder, opened; None without room.

    A file's name ends in its hash, so that a damaged one is written again.
    """
    place = _place(name, inputs, code)
    for path in place.parent.glob(f"{place.name}.*"):
        with suppress(OSError):
            if file_sha256(path) == path.suffix[1:]:
                return _open_own(path)
    with suppress(OSError):
        return _open_own(_write(name, place, write))
    return None


def _place(name: str, inputs: Iterable[Any], code: Path) -> Path:
    sources = [path.read_bytes() for path in sorted(code.rglob("*.py"))]
    key = hashlib.sha256(b"".join(sources))
    for part in (*inputs, sys.version):  # one by one, as a whole table's text is large
        key.update(repr([part]).encode())
    return cache_folder() / f"{name}-{key.hexdigest()[:32]}"


def _open_own(path: Path) -> BinaryIO:
    # A pickle can run code, so only a file that nobody else could have written is opened.
    # Windows has neither owners' numbers nor modes; there, a user's folder is private.
    if hasattr(os, "getuid") and (path.stat().st_uid != os.getuid() or path.stat().st_mode & 0o022):
        raise PermissionError(path)
    path.touch()
    return path.open("rb")


def _write(name: str, place: Path, write: Callable[[BinaryIO], None]) -> Path:
    place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for left in place.parent.glob(f".tmp-{name}-*"):
        with suppress(FileNotFoundError):
            if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                left.unlink()
    temporary = temporary_sibling(place)
    try:
        temporary.touch(0o600)
        with temporary.open("wb") as file:
            write(file)
        path = temporary.replace(place.with_suffix(f".{file_sha256(temporary)}"))
    finally:
        temporary.unlink(missing_ok=True)
    for old in sorted(place.parent.glob(f"{name}-*"), key=os.path.getmtime)[:-MOST_KEPT]:
        with suppress(OSError):  # Windows keeps a file that is open
            old.unlink()
    return path


class Memo:
    """JSON values by key. Where the folder cannot be used, they last as long as the process."""

    def __init__(self, name: str) -> None:
        self.path, self.known = cache_folder() / f"{name}.sqlite", dict[str, str]()

    def __call__(self, key: str, compute: Callable[[], Any]) -> Any:
        if key not in self.known:
            rows = self._execute("select value, checksum from memo where key = ?", key)
            if rows and rows[0][1] == digest([key, rows[0][0]]):
                self.known[key] = rows[0][0]
            else:
                self.known[key] = value = json.dumps(compute())
                self._execute(
                    "replace into memo values (?, ?, ?)", key, value, digest([key, value])
                )
        return json.loads(self.known[key])

    def _execute(self, statement: str, *values: str) -> list[Any]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path)) as store, store:
                store.execute("create table if not exists memo (key primary key, value, checksum)")
                return store.execute(statement, values).fetchall()
        except (OSError, sqlite3.Error) as error:
            if type(error) is sqlite3.DatabaseError:  # damage; a lock or a full disk is a subclass
                with suppress(OSError):
                    self.path.unlink()
            return []
