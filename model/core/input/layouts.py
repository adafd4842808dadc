"""Questions in any layout that we read: DROP's, SQuAD's, or a flat table."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from unicodedata import normalize

from model.core.errors import InputError
from model.core.files import digest, parse_json
from model.core.input.answers import flat_answers, hub_answers
from model.core.input.delimited import find_header
from model.core.input.drop import (
    MISSING,
    UNANSWERABLE,
    BadRecord,
    Corpus,
    as_id,
    as_text,
    checked_question,
    parse_drop,
    required_text,
    setting_aside,
)
from model.core.input.records import (
    CSV_SUFFIXES,
    TABLE_SUFFIXES,
    Record,
    Records,
    decode,
    parse_records,
    require_column,
    text_records,
    tidy_records,
)
from model.core.input.sizes import check_asked, check_passage, check_question
from model.core.tables import Cell
from model.core.text import passage_identity, tidy

# A flat table's columns, each with its other spellings.
_COLUMNS = {
    "passage": ("passage", "context"),
    "question": ("question",),
    "query_id": ("query_id", "question_id", "id"),
    "passage_id": ("passage_id", "section_id"),
}
_AS_GIVEN = ("program", *UNANSWERABLE)
_GOLD = ("answer", "answers", *_AS_GIVEN)
_KNOWN = [*(name for names in _COLUMNS.values() for name in names), *_GOLD]
_JSON_ROWS = re.compile(r"\s*(\[|\{.*\}\s*\n\s*\{)")  # a list, or an object a line


def parse_questions(
    content: bytes,
    name: str,
    suffix: str,
    ignored: tuple[str, ...] = (),
    held_out: bool = True,
    encoding: str = "",
) -> Corpus:
    """Bad records are set aside; a wrong file is refused. The `ignored` keys are read as absent."""
    text = "" if suffix == ".parquet" else decode(content, name, suffix, encoding)
    if suffix == ".parquet":
        records = parse_records(content, name, suffix, _KNOWN)
    elif suffix in TABLE_SUFFIXES or _JSON_ROWS.match(text):
        records = text_records(text, name, suffix, _KNOWN)
    elif (
        isinstance(document := parse_json(text, name), dict) and type(document.get("data")) is list
    ):
        records = tidy_records(squad_records(document, name), name, _KNOWN)
    elif isinstance(document, dict) and isinstance(document.get("question"), str):
        records = tidy_records([("line 1", document)], name, _KNOWN)
    else:
        return _usable(parse_drop(document, name, ignored), name)
    for column in ("passage", "question"):
        require_column(records, name, *_COLUMNS[column])
    semicolons = suffix in CSV_SUFFIXES and find_header(text, _KNOWN)[1] == ";"
    return _usable(_flat_corpus(records, name, ignored, held_out, semicolons), name)


def squad_records(document: Any, name: object) -> Records:
    place = "top level"
    try:
        for a, article in enumerate(document["data"], start=1):
            place = f"article {a}"
            for p, paragraph in enumerate(article["paragraphs"], start=1):
                place = f"article {a}, paragraph {p}"
                for q, record in enumerate(paragraph["qas"], start=1):
                    yield f"{place}, question {q}", {**record, "context": paragraph.get("context")}
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{name}: {place}: not in SQuAD's layout ({error!r})") from error


def _usable(corpus: Corpus, name: str) -> Corpus:
    if not corpus.questions:
        cause = corpus.set_aside[0] if corpus.set_aside else f"{name}: has no rows of questions"
        raise InputError(f"{cause}; no usable question is left")
    return corpus


def _flat_corpus(
    records: list[Record], name: str, ignored: tuple[str, ...], held_out: bool, semicolons: bool
) -> Corpus:
    corpus, asked = Corpus(), Counter[str]()
    for place, record in records:
        where = f"{name}: {place}"
        with setting_aside(corpus.set_aside, name, place):
            row, from_hub = _named(record), "answers_spans" in record
            passage_id, passage = row["passage_id"], row["passage"]
            check_question(where, row["question"])
            if (known := corpus.passages.get(passage_id)) != passage:
                check_passage(where, passage)
                if known and passage_identity(known) != passage_identity(passage):
                    why = f"an earlier row has another text for {passage_id}"
                    raise BadRecord("bad_passage", why)
            if "answer" not in ignored and from_hub:
                row |= hub_answers(record["answers_spans"], merged=held_out)
            elif "answer" not in ignored:
                row |= flat_answers(record, passage, row["question"], semicolons)
            question, own = checked_question(where, row, ignored), (*_own_cells(record),)
            corpus.questions.append(replace(question, by_value=not from_hub, own_cells=own))
            corpus.passages.setdefault(passage_id, passage)
            asked[passage_id] += 1
            check_asked(where, asked[passage_id])
    return corpus


def _own_cells(record: dict[str, Any]) -> Iterator[Cell]:
    """What else a row says, such as its domain, or its `context` beside a `passage`."""
    used = {next((key for key in keys if key in record), "") for keys in _COLUMNS.values()}
    for column in sorted(record.keys() - used - {*_GOLD, "answers_spans"}):
        value = record[column]
        if isinstance(value, list | dict):
            value = json.dumps(value, ensure_ascii=False, default=str)
        with suppress(BadRecord):
            text = as_text(value if value is None or type(value) is float else str(value), column)
            if text.strip():
                yield Cell(as_text(column, column), text.strip())


def _named(record: dict[str, Any]) -> dict[str, Any]:
    """A row under DROP's names. A missing id follows from the text, so sorting keeps it."""
    row = {
        column: next(filter(str.strip, (as_text(record.get(key), key) for key in keys)), "")
        for column, keys in _COLUMNS.items()
    }
    if "answers_spans" not in record:  # the hub's copy of DROP keeps DROP's own spaces
        row = {column: normalize("NFC", text.strip()) for column, text in row.items()}
    row = {
        key: text for key, text in row.items() if key == "query_id" or not MISSING.fullmatch(text)
    }
    texts = [tidy(required_text(row, column)) for column in ("passage", "question")]
    return row | {
        "passage_id": row.get("passage_id") or f"p-{digest(texts[0])[:10]}",
        "query_id": as_id(row["query_id"]) or f"q-{digest(texts)[:10]}",
        **{key: record.get(key) for key in _AS_GIVEN},
    }
