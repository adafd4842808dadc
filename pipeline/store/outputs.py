"""Folders that appear whole or not at all."""

import errno
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.files import cached_sha256, read_json, sync, temporary_sibling, write_json

RECORD = "stage.json"


def stage_folder(artifacts: Path, family: str, fingerprint: str) -> Path:
    return artifacts / "stages" / family / fingerprint


@contextmanager
def new_folder(destination: Path, is_whole: Callable[[Path], bool]) -> Iterator[Path]:
    """Yield a scratch folder, and rename it to `destination` if the block succeeds.

    A whole folder already there, perhaps another run's, is kept. A damaged one is replaced.
    """
    scratch = temporary_sibling(destination)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        for path in scratch.iterdir():
            sync(path)
        if destination.exists() and not is_whole(destination):
            discard(destination)
        try:
            scratch.rename(destination)
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def discard(folder: Path) -> None:
    """Delete a folder, renaming it first so that no half of it is ever seen."""
    doomed = temporary_sibling(folder)
    with suppress(FileNotFoundError):
        folder.rename(doomed)
    shutil.rmtree(doomed, ignore_errors=True)


def write_record(folder: Path, record: dict[str, Any]) -> None:
    files = {path.name: {"sha256": cached_sha256(path)} for path in sorted(folder.iterdir())}
    write_json(folder / RECORD, record | {"files": files})


def read_record(folder: Path) -> dict[str, Any]:
    return read_json(folder / RECORD)


def is_built(folder: Path) -> bool:
    """Whether a stage's files match its record."""
    try:
        files = read_record(folder)["files"]
        return all(cached_sha256(folder / name) == files[name]["sha256"] for name in files)
    except (InputError, OSError, KeyError, TypeError):
        return False


def stored_records(artifacts: Path) -> dict[Path, dict[str, Any]]:
    """The record of every whole stage output, newest first. Shards are left out."""
    folders = [f for f in artifacts.glob("stages/*/[!.]*") if not f.suffix and is_built(f)]
    folders.sort(key=lambda folder: (folder / RECORD).stat().st_mtime_ns, reverse=True)
    return {folder: read_record(folder) for folder in folders}
