"""A folder of results: runs.csv, and for each of its lines a file of sizes and passage sums."""

import csv
import fcntl
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.files import read_bytes, read_json, write_text

MODULE_COLUMNS = {
    module: f"faithfulness_{module.replace('-', '_')}"
    for module in ("find", "filter", "num-date", "project", "min-max")
}
COLUMNS: dict[str, type] = {
    "experiment": str,
    "row": str,
    "preset": str,
    "seed": int,
    "device": str,
    "f1": float,
    "em": float,
    "questions": int,
    "f1_all": float,
    "faithfulness": float,
    "inside": float,
    "minutes": float,
    "version": str,
    "command": str,
    "validation_f1": float,
    "validation_em": float,
    "f1_gold_programs": float,
    "f1_min_max": float,
    "f1_count": float,
    **dict.fromkeys(MODULE_COLUMNS.values(), float),
    "shortcut": float,
    "disagreement": float,
}
_KEY = ("experiment", "row", "seed")
# What a spreadsheet would take for a formula, or for a number, as the id 123e45678901.
_NOT_PLAIN = re.compile(r"[=+\-@\s']|\d+(e\d+)?$", re.IGNORECASE)

Line = dict[str, Any]  # by column; None where nothing was measured


def name_of(line: Line) -> str:
    return "/".join(str(line[column]) for column in _KEY)


@dataclass(frozen=True)
class Results:
    folder: Path

    @property
    def table(self) -> Path:
        return self.folder / "runs.csv"

    def lines(self) -> dict[str, Line]:
        """By run name."""
        if not self.table.exists():
            return {}
        text = read_bytes(self.table).decode("utf-8-sig", errors="replace")
        reader = csv.DictReader(io.StringIO(text, newline=""))
        if len(reader.fieldnames or ()) < 2:
            raise InputError(f"{self.table}: line 1: expected column names, separated by commas")
        if odd := sorted(set(reader.fieldnames or ()) ^ set(COLUMNS)):
            cause = "is missing" if odd[0] in COLUMNS else "is not known"
            raise InputError(f"{self.table}: line 1: the column '{odd[0]}' {cause}")
        lines: dict[str, Line] = {}
        for cells in (cells for cells in reader if any(cells.values())):
            place = f"{self.table}: line {reader.line_num}"
            line = _parse(cells, place)
            if lines.setdefault(name_of(line), line) is not line:
                raise InputError(f"{place}: {name_of(line)} is there twice")
        return lines

    def details(self, name: str) -> dict[str, Any]:
        return read_json(self._details_path(name))

    def add(self, line: Line, details: dict[str, Any]) -> None:
        """Record a run, in place of any of the same name. Its line, written last, marks it done."""
        path = self._details_path(name_of(line))
        path.parent.mkdir(parents=True, exist_ok=True)
        with _locked(self.folder):
            lines = self.lines() | {name_of(line): line}
            entries = (
                f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}"
                for key, value in details.items()
            )
            write_text(path, "{\n" + ",\n".join(entries) + "\n}\n")
            text = io.StringIO()
            writer = csv.DictWriter(text, list(COLUMNS), lineterminator="\n")
            writer.writeheader()
            for name in sorted(lines):
                writer.writerow({column: _cell(value) for column, value in lines[name].items()})
            write_text(self.table, text.getvalue())

    def _details_path(self, name: str) -> Path:
        return self.folder / "runs" / f"{name.replace('/', '.')}.json"


def _cell(value: Any) -> Any:
    """A leading apostrophe is how a spreadsheet is told that a cell is text."""
    return f"'{value}" if isinstance(value, str) and _NOT_PLAIN.match(value) else value


def _parse(cells: dict[Any, Any], place: str) -> Line:
    if None in cells or None in cells.values():
        raise InputError(f"{place}: expected {len(COLUMNS)} cells")
    if blank := [column for column in _KEY if not cells[column]]:
        raise InputError(f"{place}: {blank[0]}: is empty")
    line: Line = {}
    for column, kind in COLUMNS.items():
        text = cells[column].removeprefix("'")
        try:
            line[column] = kind(text) if text else None
        except ValueError:
            raise InputError(f"{place}: {column}: '{text}' is not a number") from None
    return line


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Wait for other commands that are adding to the same table."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
