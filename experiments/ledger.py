"""A CSV file of measurements, which lets interrupted work continue where it stopped."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from model.core.errors import InputError
from model.core.files import atomic_file, read_bytes
from model.core.input.records import Record, parse_records

# What a spreadsheet would take for a formula, or for a number, as the id 123e45678901.
_NOT_PLAIN = re.compile(r"[=+\-@\s']|\d+(e\d+)?$", re.IGNORECASE)

Line = dict[str, Any]  # by column; None where nothing was measured


def read_rows(path: Path, filled: Sequence[str]) -> list[Record]:
    """A CSV file's rows, each of which must have the `filled` columns."""
    rows = parse_records(read_bytes(path), path, ".csv", filled)
    for place, row in rows:
        if blank := [column for column in filled if not row.get(column)]:
            raise InputError(f"{path}: {place}: has no '{blank[0]}'")
    return rows


@dataclass(frozen=True)
class Ledger:
    path: Path
    key: Sequence[str]  # the columns that name a line
    texts: Sequence[str]  # the columns that are not numbers

    def name_of(self, line: Line) -> str:
        return "/".join(str(line[column]) for column in self.key)

    def lines(self) -> dict[str, Line]:
        """By name."""
        lines: dict[str, Line] = {}
        for place, row in read_rows(self.path, self.key) if self.path.exists() else ():
            line = {column: self._parse(place, column, cell) for column, cell in row.items()}
            if lines.setdefault(self.name_of(line), line) is not line:
                raise InputError(f"{self.path}: {place}: {self.name_of(line)} is there twice")
        return lines

    def add(self, line: Line) -> None:
        """In place of any line of the same name. Several processes may add at once."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")), atomic_file(self.path) as temporary:
            lines = self.lines() | {self.name_of(line): line}
            columns = dict.fromkeys(column for each in lines.values() for column in each)
            with temporary.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file, lineterminator="\n")
                writer.writerow(columns)
                for name in sorted(lines):
                    writer.writerow(text_cell(lines[name].get(column)) for column in columns)

    def once(self, key: Sequence[object], measure: Callable[[], Line]) -> Line:
        """The line with this key, which is measured and added only if the file lacks it."""
        line = dict(zip(self.key, key, strict=True))
        if recorded := self.lines().get(self.name_of(line)):
            return recorded
        self.add(line := line | measure())
        return line

    def _parse(self, place: str, column: str, cell: str) -> str | float | None:
        if not cell or column in self.texts:
            return cell.removeprefix("'") or None
        try:
            return int(cell) if cell.isdecimal() else float(cell)
        except ValueError:
            raise InputError(f"{self.path}: {place}: {column}: '{cell}' is not a number") from None


def text_cell(value: Any) -> Any:
    """A leading apostrophe is how a spreadsheet is told that a cell is text."""
    return f"'{value}" if isinstance(value, str) and _NOT_PLAIN.match(value) else value
