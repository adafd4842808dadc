"""Work that a later run need not repeat. The folder can be deleted at any time."""

import hashlib
import json
import os
import pickle
import sqlite3
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from model.core.errors import InputError
from model.core.files import atomic_file

Value = TypeVar("Value")

MOST_KEPT = 4  # files of one name
ABANDONED_SECONDS = 3600  # a scratch file unwritten for so long was left by a killed process


def cache_folder() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "paired-nmn"
    return Path(os.environ.get("PAIRED_NMN_CACHE") or usual)


def kept(name: str, inputs: Iterable[Any], compute: Callable[[], Value]) -> Value:
    """What `compute` gave before for equal inputs and the same code, or else what it gives now."""
    path = _place(name, inputs, Path(__file__).parent).with_suffix(".pickle")
    with suppress(OSError, EOFError, pickle.UnpicklingError), _open_own(path) as file:
        return pickle.load(file)
    value = compute()
    with suppress(OSError, InputError):
        _write(name, path, lambda file: pickle.dump(value, file))
    return value


def kept_file(
    name: str, inputs: Iterable[Any], code: Path, write: Callable[[BinaryIO], None]
) -> BinaryIO | None:
    """What `write` wrote for equal inputs and the same `code` folder, opened; None without room."""
    path = _place(name, inputs, code)
    with suppress(OSError):
        return _open_own(path)
    with suppress(OSError, InputError):
        _write(name, path, write)
        return _open_own(path)
    return None


def _place(name: str, inputs: Iterable[Any], code: Path) -> Path:
    sources = [path.read_bytes() for path in sorted(code.rglob("*.py"))]
    key = hashlib.sha256(b"".join(sources))
    for part in (*inputs, sys.version):  # one by one, as a whole table's text is large
        key.update(repr([part]).encode())
    return cache_folder() / f"{name}-{key.hexdigest()[:32]}"


def _open_own(path: Path) -> BinaryIO:
    # A pickle can run code, so only a file that nobody else could have written is opened.
    if path.stat().st_uid != os.getuid() or path.stat().st_mode & 0o022:
        raise PermissionError(path)
    path.touch()
    return path.open("rb")


def _write(name: str, path: Path, write: Callable[[BinaryIO], None]) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for left in path.parent.glob(f".tmp-{name}-*"):
        with suppress(FileNotFoundError):
            if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                left.unlink()
    with atomic_file(path) as temporary, temporary.open("wb") as file:
        temporary.chmod(0o600)
        write(file)
    for old in sorted(path.parent.glob(f"{name}-*"), key=os.path.getmtime)[:-MOST_KEPT]:
        old.unlink(missing_ok=True)


class Memo:
    """JSON values by key. Where the folder cannot be used, they last as long as the process."""

    def __init__(self, name: str) -> None:
        self.path, self.known = cache_folder() / f"{name}.sqlite", dict[str, str]()

    def __call__(self, key: str, compute: Callable[[], Any]) -> Any:
        if key not in self.known:
            if rows := self._execute("select value from memo where key = ?", key):
                self.known[key] = rows[0][0]
            else:
                self.known[key] = json.dumps(compute())
                self._execute("insert or replace into memo values (?, ?)", key, self.known[key])
        return json.loads(self.known[key])

    def _execute(self, statement: str, *values: str) -> list[Any]:
        with suppress(OSError, sqlite3.Error):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path)) as store, store:
                store.execute("create table if not exists memo (key text primary key, value text)")
                return store.execute(statement, values).fetchall()
        return []
