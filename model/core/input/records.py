"""Files that hold one record a row: CSV, Parquet and JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, product
from typing import Any

import pyarrow as pa

from model.core.errors import InputError, suggest
from model.core.files import parse_json
from model.core.tables import read_table

CSV_SUFFIXES = (".csv", ".tsv", ".txt")
TABLE_SUFFIXES = (*CSV_SUFFIXES, ".parquet", ".jsonl", ".ndjson")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and .xls begin
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20  # lines; a title, or Excel's `sep=;`, may stand above it
_NAME_IT = (
    "name a CSV's encoding, such as cp1252 for Excel's plain one, with `[paths] encoding` "
    "for a build or `--encoding` for predict and score"
)

Record = tuple[str, dict[str, Any]]  # with its place in the file
Records = Iterator[Record]


def parse_records(
    content: bytes, name: object, suffix: str, columns: Collection[str], encoding: str = ""
) -> list[Record]:
    """The records that are not empty. The known `columns` tell which line is a CSV's header."""
    if suffix == ".parquet":
        rows = read_table(pa.BufferReader(content), name).to_pylist()
        return tidy_records(((f"row {number}", row) for number, row in enumerate(rows, 1)), name)
    text = decode(content, name, suffix, encoding)
    found = _csv(text, name, columns) if suffix in CSV_SUFFIXES else _json_lines(text, name)
    return tidy_records(found, name)


def tidy_records(records: Iterable[tuple[str, Any]], name: object) -> list[Record]:
    """With keys in lower case, and None for NaN, which is how pandas writes a missing value."""
    tidied = []
    for place, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{name}: {place}: expected one JSON object for each record")
        row = {_column(key): value if value == value else None for key, value in record.items()}
        if any(value.strip() if isinstance(value, str) else value for value in row.values()):
            tidied.append((place, row))
    return tidied


def require_column(records: list[Record], name: object, *spellings: str) -> None:
    present = dict.fromkeys(key for _, record in records for key in record)
    if records and present.keys().isdisjoint(spellings):
        wanted = " or ".join(f"'{spelling}'" for spelling in spellings)
        raise InputError(f"{name}: {records[0][0]}: no {wanted}; it has {', '.join(present):.200}")


def refuse_other_columns(records: list[Record], name: object, known: Collection[str]) -> None:
    """For a file of instructions, where an ignored key would do the opposite of what was meant."""
    for place, record in records:
        for key in (key for key in record if key not in known):
            raise InputError(f"{name}: {place}: unknown key '{key}'; {suggest(key, known)}")


def has_semicolons(text: str, columns: Collection[str]) -> bool:
    """Whether they part a CSV's cells, as they do where the comma marks decimals."""
    return _find_header(io.StringIO(text, newline=None), columns)[1] == ";"


def decode(content: bytes, name: object, suffix: str, encoding: str) -> str:
    """UTF-8 or UTF-16, unless a CSV has an `encoding`. JSON is Unicode whatever lies beside it."""
    encoding = encoding if suffix in CSV_SUFFIXES else ""
    if content.startswith(_WORKBOOKS):
        raise InputError(f"{name}: is a workbook or a zip; save the sheet as 'CSV UTF-8'")
    try:
        return content.decode(encoding or json.detect_encoding(content)).removeprefix("\ufeff")
    except LookupError as error:
        raise InputError(f"{name}: '{encoding}' is no text encoding; {_NAME_IT}") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        cause = f"not {encoding or 'UTF-8'} text; save it as UTF-8, or {_NAME_IT}"
        raise InputError(f"{name}: line {line}: {cause}") from error


def _column(name: str) -> str:
    return "_".join(name.lower().split())


def _json_lines(text: str, name: object) -> Records:
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        if line.strip():
            yield f"line {number}", parse_json(line.rstrip(), name, first_line_number=number)


def _csv(text: str, name: object, columns: Collection[str]) -> Records:
    if not text.strip():
        raise InputError(f"{name}: not a readable CSV file (it is empty)")
    lines, number = io.StringIO(text, newline=None).readlines(), 0
    try:
        start, delimiter = _find_header(lines, columns)
        (header, at), number = _row(lines, start, delimiter, 0), start + 1
        header = list(map(_column, header))
        if twice := [column for column in columns if header.count(column) > 1]:
            raise InputError(f"{name}: row {number}: two columns are called '{twice[0]}'")
        while at < len(lines):
            (cells, at), number = _row(lines, at, delimiter, len(header)), number + 1
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{name}: Expected {len(header)} fields in line {at}, saw {len(cells)}; "
                    f"put quotes around a cell that holds {delimiter!r}"
                )
            # Blank cells at a row's end may be left out, but then the line must end.
            if any(cells) and len(cells) < len(header) and not lines[at - 1].endswith("\n"):
                size = f"{len(cells)} of {len(header)} cells"
                raise InputError(f"{name}: row {number}: has {size}; is the file cut?")
            if list(map(_column, cells)) != header:  # which files that were joined repeat
                named = zip(header, cells, strict=False)
                yield f"row {number}", {column: cell for column, cell in named if column}
    except csv.Error as error:
        raise InputError(f"{name}: row {number + 1}: not a readable CSV file ({error})") from error


def _row(lines: list[str], at: int, delimiter: str, width: int) -> tuple[list[str], int]:
    """The cells of the row that starts at a line, and the line after it.

    In a typed row, a quote that opens a cell may be part of its text, as in `"Blue Hill" sold`.
    """
    rest = (lines[index] for index in range(at, len(lines)))
    reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
    typed, tabs = lines[at].rstrip("\n").split(delimiter), delimiter == "\t"
    try:
        cells = next(reader)
    except csv.Error:
        # Prose holds no tabs, so they part its cells whatever the quotes are.
        if len(typed) > 1 and (tabs or not any(cell.count('"') % 2 for cell in typed)):
            return typed, at + 1
        raise
    # Two stray quotes make one cell of all that lies between them.
    held, mark = "".join(cell for cell in cells if delimiter in cell), re.escape(delimiter)
    end = at + reader.line_num
    widths = {line.count(delimiter) + 1 for line in lines[at:end] if line.strip()}
    if tabs and widths == {width} and (held or len(cells) > width):
        return typed, at + 1
    asks = "\n" in held and re.search(rf"\?{mark}(?! )|{mark}(?![ \d])[^{mark}\n]*\?\n", held)
    if asks and len(typed) > 1:
        raise csv.Error("a quote joins it to later rows; quote the cell, and double its quotes")
    return cells, end


def _find_header(lines: Iterable[str], columns: Collection[str]) -> tuple[int, str]:
    """The first line, and the delimiter, that give the most of the known columns."""

    filled = dict(
        islice(((at, line) for at, line in enumerate(lines) if line.strip()), _HEADER_WITHIN)
    )

    def fit(choice: tuple[int, str]) -> tuple[int, int, int]:
        at, delimiter = choice
        cells = next(csv.reader([filled[at]], delimiter=delimiter, skipinitialspace=True))
        return len(set(map(_column, cells)).intersection(columns)), -at, len(cells)

    return max(product(filled, _DELIMITERS), key=fit)
