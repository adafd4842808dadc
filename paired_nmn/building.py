"""Building a version from Python.

It takes another process: Luigi's settings are global, and its workers hang if they are forked
from a process that has used torch.
"""

import codecs
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from model.core.errors import InputError

_SHORT = {key: f"paths_{key}" for key in "data artifacts train test encoding test_encoding".split()}
_SHORT["corrections"] = "Corrections_path"


def build_version(
    config: str | Path | Mapping[str, Any] | None, settings: Mapping[str, Any]
) -> Path:
    """Run `paired-nmn build`, and return the folder of the version that this very build gave."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    if isinstance(config, str | Path):
        if not Path(config).is_file():
            raise InputError(f"{config}: no such file")
        environment["LUIGI_CONFIG_PATH"] = str(config)
    flags = [*_flags(config if isinstance(config, Mapping) else {}), *_flags(settings)]
    command = [sys.executable, "-P", "-m", "paired_nmn", "build", "--json", *flags]
    with TemporaryFile() as printed:
        with subprocess.Popen(
            command, env=environment, stdout=printed, stderr=subprocess.PIPE
        ) as child:
            log = _relay(child.stderr)
        if child.returncode:
            if causes := re.findall(r"(?:ERROR|: error): (.*)", log):
                raise InputError(causes[0])
            raise RuntimeError(f"the build ended with status {child.returncode}:\n{log[-2000:]}")
        printed.seek(0)
        return Path(json.load(printed)["path"])


def _flags(settings: Mapping[str, Any], section: str = "") -> Iterator[str]:
    for key, value in settings.items():
        name = f"{section}_{key}" if section else _SHORT.get(key, key)
        if isinstance(value, Mapping):
            yield from _flags(value, key)
        elif value is not None:
            text = (",".join(value) or "none") if isinstance(value, list | tuple | set) else value
            yield f"--{re.sub('[_.]', '-', name)}={text}"


def _relay(stream: Any) -> str:
    """Show the progress as it comes, since a notebook sees only this process's streams."""
    log = []
    for text in codecs.iterdecode(iter(stream.read1, b""), "utf-8", "replace"):
        print(text, end="", file=sys.stderr, flush=True)
        log.append(text)
    return "".join(log)
