"""Questions in any layout that we read: DROP's, SQuAD's, or a flat table."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any
from unicodedata import normalize

from model.core.errors import InputError
from model.core.files import digest, parse_json
from model.core.input.answers import check_unambiguous, flat_answers, hub_answers
from model.core.input.drop import (
    BadRecord,
    Corpus,
    SetAside,
    as_text,
    checked_question,
    parse_drop,
    required_text,
)
from model.core.input.records import (
    CSV_SUFFIXES,
    TABLE_SUFFIXES,
    Record,
    Records,
    decode,
    has_semicolons,
    parse_records,
    require_column,
    tidy_records,
)
from model.core.limits import (
    MAX_PASSAGE_CHARS,
    MAX_QUESTION_CHARS,
    MAX_QUESTIONS_PER_PASSAGE,
    check_limit,
)
from model.core.text import tidy

# A flat table's columns, each with its other spellings.
_COLUMNS = {
    "passage": ("passage", "context"),
    "question": ("question",),
    "query_id": ("query_id", "question_id", "id"),
    "passage_id": ("passage_id", "section_id"),
}
_KNOWN = [*(name for names in _COLUMNS.values() for name in names), "answer", "answers", "program"]


def parse_questions(
    content: bytes,
    name: str,
    suffix: str,
    ignored: tuple[str, ...] = (),
    held_out: bool = True,
    encoding: str = "",
) -> Corpus:
    """Bad records are set aside; a wrong file is refused. `ignored` is as for `parse_drop`."""
    if suffix in TABLE_SUFFIXES:
        records = parse_records(content, name, suffix, _KNOWN, encoding)
    elif isinstance(document := parse_json(decode(content, name, encoding), name), list):
        records = tidy_records(((f"item {n}", row) for n, row in enumerate(document, 1)), name)
    elif isinstance(document, dict) and isinstance(document.get("data"), list):
        records = list(squad_records(document, name))
    else:
        return parse_drop(document, name, ignored)
    for column in ("passage", "question"):
        require_column(records, name, *_COLUMNS[column])
    semicolons = suffix in CSV_SUFFIXES and has_semicolons(decode(content, name, encoding), _KNOWN)

    def answers(record: dict[str, Any], passage: str) -> dict[str, Any]:
        if "answer" in ignored:
            return {}
        if "answers_spans" in record:
            return hub_answers(record["answers_spans"] or {}, merged=held_out)
        if semicolons:
            check_unambiguous(record, passage)
        return flat_answers(record, passage)

    return _flat_corpus(records, name, ignored, answers)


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


def _flat_corpus(
    records: Iterable[Record],
    name: str,
    ignored: tuple[str, ...],
    answers: Callable[[dict[str, Any], str], dict[str, Any]],
) -> Corpus:
    corpus, asked = Corpus(), Counter[str]()
    for place, record in records:
        try:
            row = _named(record)
            passage_id, passage = row["passage_id"], row["passage"]
            check_limit(f"{name}: {place}", len(passage), MAX_PASSAGE_CHARS, "characters")
            check_limit(f"{name}: {place}", len(row["question"]), MAX_QUESTION_CHARS, "characters")
            if tidy(corpus.passages.get(passage_id, passage)) != tidy(passage):
                raise BadRecord("bad_passage", f"an earlier row has another text for {passage_id}")
            row |= answers(record, passage)
            corpus.questions.append(checked_question(row, passage_id, 0, ignored))
        except BadRecord as bad:
            corpus.set_aside.append(SetAside(name, place, *bad.args))
            continue
        corpus.passages.setdefault(passage_id, passage)
        asked[passage_id] += 1
        most = MAX_QUESTIONS_PER_PASSAGE
        check_limit(f"{name}: {place}", asked[passage_id], most, "questions on one passage")
    if not corpus.questions:
        cause = corpus.set_aside[0] if corpus.set_aside else f"{name}: has no rows"
        raise InputError(f"{cause}; no usable question is left")
    return corpus


def _named(record: dict[str, Any]) -> dict[str, Any]:
    """A row under DROP's names. A missing id follows from the text, so sorting keeps it."""
    row = {
        column: next(filter(str.strip, (as_text(record.get(key), key) for key in keys)), "")
        for column, keys in _COLUMNS.items()
    }
    if "answers_spans" not in record:  # the hub's copy of DROP keeps DROP's own spaces
        row = {column: normalize("NFC", text.strip()) for column, text in row.items()}
    texts = [tidy(required_text(row, column)) for column in ("passage", "question")]
    return row | {
        "passage_id": row["passage_id"] or f"p-{digest(texts[0])[:10]}",
        "query_id": re.sub(r"^(\d+)\.0$", r"\1", row["query_id"]) or f"q-{digest(texts)[:10]}",
        "program": record.get("program"),
    }
