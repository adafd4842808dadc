"""Random samples that are written out to be labelled, and read back."""

import csv
from collections.abc import Sequence
from pathlib import Path

from experiments.command import Figures
from experiments.ledger import read_rows, text_cell
from model.core.errors import InputError

SAMPLE_SIZE = 100


def write_sample(path: Path, columns: list[str], rows: list[list[str]]) -> Figures:
    with path.open("x", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *(map(text_cell, row) for row in rows)])
    return {"sample": str(path), "rows": len(rows)}


def read_labels(path: Path, columns: Sequence[str]) -> dict[tuple[str, ...], bool]:
    """The last column's verdicts, by the other columns."""
    *key, verdict = columns
    labels = {}
    for place, row in read_rows(path, key):
        if row.get(verdict) not in ("0", "1"):
            raise InputError(f"{path}: {place}: '{verdict}' is neither 0 nor 1")
        labels[tuple(row[column].removeprefix("'") for column in key)] = row[verdict] == "1"
    return labels
