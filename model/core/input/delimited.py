"""The rows of a CSV file, as a program saved it or as a person typed it."""

import csv
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice, pairwise, product
from typing import NamedTuple

from model.core.errors import InputError
from model.core.limits import MAX_FILE_BYTES
from model.core.text import ENTITY, states

FENCE = "```"  # around a file that was copied from a README
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20  # lines; a title, or Excel's `sep=;`, may stand above it
_HEADER_CHARS = 50_000
_PROSE, _ANSWERS = ("passage", "context", "question"), ("answer", "answers")
_GROUPED = re.compile(r"(?<![\d.])[1-9]\d?\d?\n\d{3}(?!\d)")  # two cells, with \n between
_DECIMALS = re.compile(r"(?<![\d.])\d+\n\d\d?%?$")  # of 3,5 or 1,20,000
_OF_NUMBERS = re.compile(r"(?:^|_)(?:id|no|number|page|row|line|count|length|word)s?$")
_QUOTED = re.compile(r'"[^"]*"')
_HABIT = 5  # rows; when a whole file of more has one shape, that is no slip


class Row(NamedTuple):
    number: int
    cells: list[str]
    text: str  # as the file has it, but with its quoted cells emptied


def column_name(heading: str) -> str:
    return "_".join(heading.lower().split())


def find_header(text: str, columns: Collection[str]) -> tuple[int, str]:
    """The first line, and the delimiter, that give the most of the known columns."""
    lines = ((at, line[:_HEADER_CHARS]) for at, line in enumerate(lines_of(text)) if line.strip())
    filled = dict(islice(lines, _HEADER_WITHIN))

    def fit(choice: tuple[int, str]) -> tuple[int, int, int]:
        at, delimiter = choice
        cells = next(csv.reader([filled[at]], delimiter=delimiter, skipinitialspace=True))
        return len(set(map(column_name, cells)).intersection(columns)), -at, len(cells)

    return max(product(filled, _DELIMITERS), key=fit)


def read_rows(text: str, name: object, columns: Collection[str]) -> Iterator[Row]:
    """The header, and then the rows that are not blank."""
    if not text or text.isspace():
        raise InputError(f"{name}: not a readable CSV file (it is empty)")
    lines, (number, delimiter) = list(lines_of(text)), find_header(text, columns)
    header: list[str] = []
    at, kept = number, []
    while at < len(lines):
        start, number = at, number + 1
        if lines[at].strip() == FENCE:
            at += 1
            continue
        try:
            cells, at = _cells(lines, at, delimiter, len(header))
        except csv.Error as error:
            raise InputError(f"{name}: row {number}: not a readable CSV file ({error})") from error
        if header and any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{name}: Expected {len(header)} fields in line {at}, saw {len(cells)}; "
                f"put quotes around a cell that holds {delimiter!r}"
            )
        # Blank cells at a row's end may be left out, but then the line must end.
        if any(cells) and len(cells) < len(header) and not lines[at - 1].endswith("\n"):
            size = f"{len(cells)} of {len(header)} cells"
            raise InputError(f"{name}: row {number}: has {size}; is the file cut?")
        # Files that were joined repeat the header.
        names = [column_name(cell[:_HEADER_CHARS]) for cell in cells[: len(header) or None]]
        if not header or (any(cells) and names != header):
            header = header or names
            kept.append(Row(number, cells, _QUOTED.sub('""', "".join(lines[start:at]))))
            yield kept[-1]
    if delimiter in ",;":
        _refuse_split_cells(kept, name, delimiter)


def lines_of(text: str) -> Iterator[str]:
    """With every line end as \\n. `StringIO` would hold four bytes for each character."""
    for line in re.finditer(r"([^\r\n]*)(\r\n?|\n)|[^\r\n]+", text):
        yield f"{line[1]}\n" if line[2] else line[0]


def _cells(lines: list[str], at: int, delimiter: str, width: int) -> tuple[list[str], int]:
    """The cells of the row that starts at a line, and the line after it.

    In a typed row, a quote that opens a cell may be part of its text, as in `"Blue Hill" sold`.
    """
    rest = (lines[index] for index in range(at, len(lines)))
    reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
    typed, tabs = lines[at].rstrip("\n").split(delimiter), delimiter == "\t"
    limit = csv.field_size_limit(MAX_FILE_BYTES)  # our own limits say more about a long cell
    try:
        cells = next(reader)
    except csv.Error:
        # Prose holds no tabs, so they part its cells whatever the quotes are.
        if len(typed) > 1 and (tabs or not any(cell.count('"') % 2 for cell in typed)):
            return typed, at + 1
        raise
    finally:
        csv.field_size_limit(limit)
    # Two stray quotes make one cell of all that lies between them.
    held, end = "".join(cell for cell in cells if delimiter in cell), at + reader.line_num
    spanned = [line for line in lines[at:end] if line.strip()]
    whole = all(line.count(delimiter) + 1 == width for line in spanned)
    if tabs and whole and (held or len(cells) > width):
        return typed, at + 1
    if "\n" in held and len(typed) > 1 and _are_rows(spanned, held, delimiter, width):
        raise csv.Error("a quote joins it to later rows; quote the cell, and double its quotes")
    return cells, end


def _are_rows(lines: list[str], held: str, delimiter: str, width: int) -> bool:
    """Whether the lines of one quoted cell part their words as rows do, and not as prose does."""
    mark, held = re.escape(delimiter), ENTITY.sub("", held)
    if re.search(rf"\?{mark}(?![ \"])|{mark}(?![ \d])[^{mark}\n]*\?\n", held):
        return True
    least = min(width - 1, 2)
    if not all(least <= line.count(delimiter) for line in lines):
        return False
    if any(line.count(delimiter) >= width for line in lines[1:]):
        return False
    bare = re.findall(rf"(?<=[?.]){mark} (?=[A-Z\d])|{mark}(?![\s\"\u201d]|(?<=\d,)\d{{3}})", held)
    return len(bare) >= max(2, least * (len(lines) - 1))


def _refuse_split_cells(rows: list[Row], name: object, delimiter: str) -> None:
    """A row that leaves out its last cells has room for a delimiter that was meant as text."""
    (_, headings, heading_line), *rows = rows
    header, spaced = list(map(column_name, headings)), f"{delimiter} " in heading_line
    for at, (column, after) in enumerate(pairwise(header)):
        if column not in (*_PROSE, *_ANSWERS):
            continue
        doubts: dict[str, list[Row]] = defaultdict(list)
        for row in (row for row in rows if row.cells[at + 1 :] and row.cells[at + 1].strip()):
            doubts[_doubt(row, header, at, delimiter, spaced)].append(row)
        # The other rows tell what the next column usually holds.
        usual = {row.cells[at + 1].strip() for row in doubts[""]}
        habit = len(doubts["grouped"]) == len(rows) > (0 if _OF_NUMBERS.search(after) else _HABIT)
        doubted = doubts["stated"]
        if usual and not re.search(r"\d", "".join(usual)) and len(doubts["short"]) <= len(usual):
            doubted += doubts["short"]
        if not (habit or doubts["short"] or any(map(str.isdigit, usual))):
            doubted += doubts["grouped"]
        if not len(doubts["spaced"]) == len(rows) > _HABIT:
            doubted += [row for row in doubts["spaced"] if row.cells[at + 1].strip() not in usual]
        if doubted:
            number, cells, _ = min(doubted)
            raise InputError(
                f"{name}: row {number}: '{cells[at][-30:]}' and '{cells[at + 1][:30]}' may be one "
                f"{column}, or the cells '{column}' and '{after}'; put quotes around the {column}"
            )


def _doubt(row: Row, header: list[str], at: int, delimiter: str, spaced: bool) -> str:
    """Why a cell and the next may be one, if they may."""
    left, right = row.cells[at : at + 2]
    cells = dict(zip(header, row.cells, strict=False))
    joined = [f"{left}{delimiter}{gap}{right}" for gap in ("", " ")]
    typed = next((text for text in joined if text in row.text), "")
    last = [column for column, cell in cells.items() if cell.strip()][-1]
    if not left or not typed or last in _PROSE:  # which no row leaves out
        return ""
    if header[at] in _ANSWERS:
        if states(cells.get("passage") or cells.get("context", ""), typed):
            return "stated"
        if header[at + 1] in _PROSE and right.endswith((".", "?")):
            return ""
        if typed == joined[0] and delimiter == "," and _DECIMALS.search(f"{left}\n{right}"):
            return "short"
    elif left.rstrip(" \"')")[-1:] in ".?!" or cells.get("question", "").rstrip().endswith("?"):
        return ""
    elif typed == joined[1] and any(cell.endswith("?") for cell in row.cells[at + 1 :]):
        return "stated"
    if typed == joined[0]:
        grouped = delimiter == "," and _GROUPED.search(f"{left[-5:]}\n{right[:4]}")
        return "grouped" if grouped else ""
    bare = re.search(rf"{delimiter}[^ \d\n]|\D{delimiter}\d", row.text)
    return "spaced" if bare and not spaced else ""
