"""The records of an input file."""

from model.core.input.records import Record, Records, parse_records, require_column
from pipeline.sources.datafile import DataFile

__all__ = ["HUB_SUFFIXES", "Record", "Records", "read_records"]

HUB_SUFFIXES = (".parquet", ".jsonl")


def read_records(file: DataFile, columns: tuple[str, ...]) -> list[Record]:
    """The file's non-empty records. It is refused if none of them has one of `columns`."""
    records = parse_records(file.read(), file, file.suffix, columns, file.encoding)
    for column in columns:
        require_column(records, file, column)
    return records
