"""Building and tagging the versions. This is the only step that needs the pipeline."""

import shlex
import subprocess
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from experiments.plan import VERSIONS
from model.core.errors import InputError


def build_versions(
    tags: Collection[str], data: Path, artifacts: Path, more_flags: Sequence[str]
) -> None:
    where = ["--paths-artifacts", str(artifacts)]
    for tag, flags in VERSIONS.items():
        if tag in tags:
            build = ["luigi", "--module", "pipeline", "PairingDataset", "--paths-data", str(data)]
            _python(tag, *build, *where, *more_flags, *shlex.split(flags))
            _python(tag, "pipeline", "tag", "latest", tag, *where)


def _python(tag: str, *words: str) -> None:
    if subprocess.run([sys.executable, "-m", *words]).returncode:
        raise InputError(f"version '{tag}': this failed: python -m {shlex.join(words)}")
