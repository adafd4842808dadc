"""Files that hold one record a row: CSV, Parquet and JSON Lines."""

import csv
import io
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from model.core.errors import InputError, first_line
from model.core.files import parse_json
from model.core.tables import read_table
from pipeline.sources.datafile import DataFile

HUB_SUFFIXES = (".parquet", ".jsonl")

Record = tuple[str, dict[str, Any]]  # with its place in the file
Records = Iterator[Record]


def read_records(file: DataFile, columns: tuple[str, ...]) -> list[Record]:
    """The file's non-empty records. It is refused if none of them has one of `columns`."""
    reader = {".csv": _csv, ".parquet": _parquet}.get(file.suffix, _json_lines)
    records = [(place, record) for place, record in reader(file) if any(record.values())]
    for column in columns:
        if records and not any(column in record for _, record in records):
            raise InputError(
                f"{file}: {records[0][0]}: no '{column}'; expected {', '.join(columns)}"
            )
    return records


def _csv(file: DataFile) -> Records:
    import pandas as pd

    try:
        frame = pd.read_csv(
            io.BytesIO(file.read()),
            sep=None,
            header=None,  # or a row with a cell too many would shift every column
            engine="python",
            encoding="utf-8-sig",
            dtype=str,
            keep_default_na=False,
        )
    except UnicodeDecodeError as error:
        raise InputError(f"{file}: not UTF-8 text; save it as 'CSV UTF-8'") from error
    except (ValueError, csv.Error) as error:
        raise InputError(f"{file}: not a readable CSV file ({first_line(error)})") from error
    header, *rows = [[cell for cell in row if isinstance(cell, str)] for row in frame.to_numpy()]
    names = [name.strip().lower() for name in header]
    for number, row in enumerate(rows, start=2):
        if any(row) and len(row) < len(names):
            raise InputError(
                f"{file}: row {number}: has {len(row)} of {len(names)} cells; is the file cut?"
            )
        yield f"row {number}", dict(zip(names, row, strict=False))


def _parquet(file: DataFile) -> Records:
    table = read_table(pa.BufferReader(file.read()), file)
    for number, record in enumerate(table.to_pylist(), start=1):
        yield f"row {number}", record


def _json_lines(file: DataFile) -> Records:
    for number, line in enumerate(file.read().splitlines(), start=1):
        if line.strip():
            record = parse_json(line, file, first_line_number=number)
            if not isinstance(record, dict):
                raise InputError(f"{file}: line {number}: expected one JSON object a line")
            yield f"line {number}", record
