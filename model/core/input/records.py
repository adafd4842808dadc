"""Files that hold one record a row: CSV, Parquet and JSON Lines."""

import json
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, count
from typing import Any
from unicodedata import normalize

import pyarrow as pa
import pyarrow.parquet as pq

from model.core.errors import InputError, first_line, suggest
from model.core.files import check_size, parse_json
from model.core.input.delimited import FENCE, column_name, lines_of, read_rows
from model.core.limits import MAX_FILE_ROWS, check_limit

CSV_SUFFIXES = (".csv", ".tsv", ".txt")
TABLE_SUFFIXES = (*CSV_SUFFIXES, ".parquet", ".jsonl", ".ndjson")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and .xls begin
_UNNAMED = "unnamed_"  # and the column's number
_NAME_IT = (
    "name its encoding, such as cp1252 for Excel's plain CSV: a build has a setting for each "
    "file, such as `[paths] encoding` and `test_encoding`, and other commands have `--encoding`"
)

Record = tuple[str, dict[str, Any]]  # with its place in the file
Records = Iterator[Record]


def parse_records(
    content: bytes, name: object, suffix: str, columns: Collection[str], encoding: str = ""
) -> list[Record]:
    """The records that are not empty. The known `columns` tell which line is a CSV's header."""
    if suffix == ".parquet":
        return tidy_records(_parquet(content, name), name, columns)
    return text_records(decode(content, name, suffix, encoding), name, suffix, columns)


def text_records(text: str, name: object, suffix: str, columns: Collection[str]) -> list[Record]:
    if suffix in CSV_SUFFIXES:
        found = _csv(text, name, columns)
    elif re.match(r"\s*\[", text):
        found = ((f"item {n}", row) for n, row in enumerate(parse_json(text, name), 1))
    else:
        found = _json_lines(text, name)
    return tidy_records(found, name, columns)


def tidy_records(
    records: Iterable[tuple[str, Any]], name: object, columns: Collection[str]
) -> list[Record]:
    """Those that are not empty, with keys in lower case."""
    tidied: list[Record] = []
    for place, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{name}: {place}: expected one JSON object for each record")
        named = zip(_names([*record], f"{name}: {place}", columns), record.values(), strict=True)
        row = {key: _cell(key, value) for key, value in named}
        if any(value.strip() if isinstance(value, str) else value for value in row.values()):
            tidied.append((place, row))
            check_limit(f"{name}: {place}", len(tidied), MAX_FILE_ROWS, "rows")
    return tidied


def require_column(records: list[Record], name: object, *spellings: str) -> None:
    present = dict.fromkeys(key for _, record in records for key in record)
    if records and present.keys().isdisjoint(spellings):
        wanted = " or ".join(f"'{spelling}'" for spelling in spellings)
        raise InputError(f"{name}: {records[0][0]}: no {wanted}; it has {', '.join(present):.200}")


def refuse_other_columns(records: list[Record], name: object, known: Collection[str]) -> None:
    """For a file of instructions, where an ignored key would do the opposite of what was meant."""
    for place, record in records:
        for key in (key for key in record if key not in known and not key.startswith(_UNNAMED)):
            raise InputError(f"{name}: {place}: unknown key '{key}'; {suggest(key, known)}")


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


def _cell(key: str, value: Any) -> Any:
    """NaN is how pandas writes a missing value. Offsets may point into a passage, so it stays."""
    if isinstance(value, str) and key not in ("passage", "context"):
        return normalize("NFC", value)
    return value if value == value else None


def _names(headings: list[str], place: str, known: Collection[str]) -> list[str]:
    """Columns that would share a name keep their own spellings, or else get numbers."""
    plain = [sys.intern(column_name(heading)) for heading in headings]  # rows share them
    if len(set(plain)) == len(plain):
        return plain
    names: list[str] = []
    for heading, name in zip(headings, plain, strict=True):
        if name and plain.count(name) > 1:
            if name in known:
                raise InputError(f"{place}: two columns are called '{name}'")
            spellings = chain([heading.strip()], (f"{name}_{n}" for n in count(2)))
            name = next(s for s in spellings if s not in names and (s == name or s not in plain))
        names.append(name)
    return names


def _json_lines(text: str, name: object) -> Records:
    for number, line in enumerate(lines_of(text), start=1):
        if line.strip() and not line.startswith(FENCE):
            yield f"line {number}", parse_json(line.rstrip(), name, first_line_number=number)


def _csv(text: str, name: object, columns: Collection[str]) -> Records:
    rows = read_rows(text, name, columns)
    number, headings, _ = next(rows)
    header = _names(headings, f"{name}: row {number}", columns)
    for number, cells, _ in rows:
        # A first column without a name is pandas' index.
        named = enumerate(zip(header, cells, strict=False), 1)
        kept = {
            name or f"{_UNNAMED}{n}": cell for n, (name, cell) in named if name or (cell and n > 1)
        }
        yield f"row {number}", kept


def _parquet(content: bytes, name: object) -> Records:
    """In batches, since a small file may unpack to far more than the limit."""
    number = size = 0
    try:
        for batch in pq.ParquetFile(pa.BufferReader(content)).iter_batches(1000, use_threads=False):
            check_size(f"{name}: unpacked", size := size + batch.nbytes)
            yield from ((f"row {at}", row) for at, row in enumerate(batch.to_pylist(), number + 1))
            number += len(batch)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{name}: not a readable Parquet file ({first_line(error)})") from error
