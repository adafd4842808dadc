"""What the command lines of the runs and the studies share."""

import argparse
import json
import shlex
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from itertools import zip_longest
from pathlib import Path
from typing import Any

from model.core.files import read_json, write_json
from model.core.output.commands import run_command
from model.core.output.pages import check_output

Figures = dict[str, Any]


class Command(argparse.ArgumentParser):
    def add_artifacts(self) -> None:
        self.add_argument("--artifacts", type=Path, default="artifacts", help="where versions lie")

    def add_version(self) -> None:
        self.add_argument("--artifact", default="latest", help="a version's id, tag or path")
        self.add_artifacts()

    def add_training_settings(self) -> None:
        self.add_argument("--device", default="auto", help="cpu, cuda or mps (default: the best)")
        self.add_argument(
            "--set", type=_assignment, action="extend", nargs="+", default=[], metavar="KEY=VALUE"
        )

    def main(self, argv: list[str] | None = None) -> int:
        return run_command(self.parse_args(argv))


class Study(Command):
    """Prints what `measure` returns, as JSON."""

    def __init__(self, name: str, description: str | None, measure: Callable[..., Figures]) -> None:
        super().__init__(description=description, allow_abbrev=False)
        self.add_argument("--out", type=Path, help="also write the figures to this JSON file")
        self.set_defaults(action=self._report, study=name, measure=measure)

    def _report(self, args: argparse.Namespace) -> None:
        if args.out:
            check_output(args.out, (".json",), is_ours=lambda path: "study" in read_json(path))
        with redirect_stdout(sys.stderr):
            figures = {"study": args.study} | args.measure(args)
        print(json.dumps(figures, indent=2))
        if args.out:
            write_json(args.out, figures)


def build_settings(flags: str) -> dict[str, str]:
    """Luigi's flags, as `build_version` takes them."""
    words = [
        part
        for word in shlex.split(flags)
        for part in (word.split("=", 1) if word.startswith("--") else [word])
    ]
    settings = dict(zip_longest(words[::2], words[1::2], fillvalue="--"))
    for flag, value in settings.items():
        if not flag.startswith("--") or value.startswith("--"):
            raise argparse.ArgumentTypeError(f"{flag}: expected --NAME VALUE")
    return {flag.removeprefix("--"): value for flag, value in settings.items()}


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text}: expected KEY=VALUE")
    return key, value
