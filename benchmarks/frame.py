"""What every benchmark does around its measurement."""

import json
import os
import platform
import re
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from experiments.command import Command
from model.core.files import read_json, write_json
from model.core.output.pages import check_output

Figures = dict[str, Any]


class Benchmark(Command):
    """Prints what `measure` returns, with the machine that it was measured on."""

    def __init__(self, description: str | None, measure: Callable[[Namespace], Figures]) -> None:
        super().__init__(description=description, allow_abbrev=False)
        self.add_argument("--out", type=Path, help="also write the figures to this JSON file")
        self.set_defaults(action=_report, measure=measure)

    def add_version(self) -> None:
        self.add_argument("--artifact", default="latest", help="a version's id, tag or path")
        self.add_artifacts()


def _report(args: Namespace) -> None:
    if args.out:
        check_output(args.out, (".json",), is_ours=lambda path: "hardware" in read_json(path))
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    hardware = f"{name[1] if name else platform.processor()}, {os.cpu_count()} cores"
    with redirect_stdout(sys.stderr):
        figures = {"hardware": hardware} | args.measure(args)
    print(json.dumps(figures, indent=2))
    if args.out:
        write_json(args.out, figures)
