"""The builds that are running, so that `gc` spares their stages.

Each has a locked folder, with an empty file named after the fingerprint of each of its stages.
"""

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from model.core.files import claim

_BUILDS = ".builds"
_until_exit = ExitStack()


def reserve(artifacts: Path, fingerprints: Iterable[str]) -> None:
    """Keep these stages for as long as this process lives."""
    with reserved(artifacts):
        build = artifacts / _BUILDS / uuid.uuid4().hex
        build.mkdir()
        _until_exit.enter_context(claim(build))
        for fingerprint in fingerprints:
            (build / fingerprint).touch()


@contextmanager
def reserved(artifacts: Path) -> Iterator[set[str]]:
    """The fingerprints that running builds need. No other build starts until the block ends."""
    with FileLock(artifacts / _BUILDS / ".lock"):
        for build in list((artifacts / _BUILDS).glob("*/")):
            with claim(build) as has_ended:
                if has_ended:
                    shutil.rmtree(build, ignore_errors=True)
        yield {path.name for path in (artifacts / _BUILDS).glob("*/[!.]*")}
