"""The command line that the experiments and the benchmarks share."""

import argparse
import shlex
from itertools import zip_longest
from pathlib import Path

from model.core.output.commands import run_command


class Command(argparse.ArgumentParser):
    def add_artifacts(self) -> None:
        self.add_argument("--artifacts", type=Path, default="artifacts", help="where versions lie")

    def add_training_settings(self) -> None:
        self.add_argument("--device", default="auto", help="cpu, cuda or mps (default: the best)")
        self.add_argument(
            "--set", type=_assignment, action="extend", nargs="+", default=[], metavar="KEY=VALUE"
        )

    def add_build_settings(self) -> None:
        self.add_argument(
            "--flags", type=build_settings, default="", help="more flags for Luigi, as one string"
        )

    def main(self, argv: list[str] | None = None) -> int:
        return run_command(self.parse_args(argv))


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
