"""Reading users' files with errors that name them, and writing our own atomically."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from model.core.errors import InputError
from model.core.limits import MAX_FILE_BYTES, check_limit


def check_size(name: object, size: int) -> None:
    check_limit(name, size, MAX_FILE_BYTES, "bytes")


def read_bytes(path: Path) -> bytes:
    try:
        check_size(path, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def parse_json(content: bytes | str, name: object, first_line_number: int = 1) -> Any:
    def unambiguous(items: list[tuple[str, Any]]) -> dict[str, Any]:
        merged = dict(items)  # which would silently keep the last of a repeated key
        for key, value in items if len(merged) < len(items) else ():
            if merged[key] != value:
                raise InputError(f"{name}: the key '{key}' is repeated with another value")
        return merged

    try:
        return json.loads(content, object_pairs_hook=unambiguous)
    except json.JSONDecodeError as error:
        place = f"line {first_line_number + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{name}: {place}: not valid JSON ({error.msg})") from error
    except UnicodeDecodeError as error:
        line = first_line_number + error.object.count(b"\n", 0, error.start)
        raise InputError(f"{name}: line {line}: not UTF-8 text") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name}: not usable JSON ({error})") from error


def read_json(path: Path) -> Any:
    return parse_json(read_bytes(path), path)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cached_sha256(path: Path) -> str:
    stat = path.stat()
    return _sha256(path, stat.st_ino, stat.st_size, stat.st_ctime_ns)


@cache
def _sha256(path: Path, *state: int) -> str:
    return file_sha256(path)


def digest(value: object) -> str:
    """A hash of a JSON-like value that is the same in every process."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def sync(path: Path) -> None:
    """Contents must reach the disk before a rename does, or a power cut leaves empty files."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def temporary_sibling(path: Path) -> Path:
    """A unique name on the same file system, so that renaming it to `path` is atomic."""
    return path.with_name(f".tmp-{path.name}-{uuid.uuid4().hex[:8]}")


def follow_umask(path: Path) -> None:
    """Give a file the mode that a new one gets. safetensors and pooch keep theirs private."""
    fresh = temporary_sibling(path)
    fresh.touch()
    with suppress(OSError):  # a file system without modes
        shutil.copymode(fresh, path)
    fresh.unlink()


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a path to write, which replaces `path` only if the block succeeds."""
    temporary = temporary_sibling(path)
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def claim(folder: Path) -> Iterator[bool]:
    """Lock a folder until the block or the process ends. Yields False if another holds it."""
    lock = FileLock(folder / ".lock")
    with suppress(Timeout):
        lock.acquire(blocking=False)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2) + "\n")
