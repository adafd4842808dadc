"""Merging DROP files, official or from the Hugging Face hub, into one corpus."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from model.core.drop import BadRecord, Corpus, SetAside, as_text, parse_drop, required_text
from model.core.files import parse_json
from model.core.tables import TEST, TRAIN, Question
from model.core.text import tidy
from pipeline.sources.datafile import DataFile
from pipeline.sources.records import HUB_SUFFIXES, read_records

RENAMED = "+"  # added to an id that is already taken


def read_corpus(train: list[DataFile], test: list[DataFile]) -> Corpus:
    """One corpus with unique ids, repeats marked, and no test passage among the training ones."""
    corpus = Corpus()
    test_texts: set[str] = set()
    by_id: dict[str, Question] = {}
    first_ids: dict[tuple[str, str], str] = {}
    for split, file in [*((TEST, file) for file in test), *((TRAIN, file) for file in train)]:
        part = read_questions(file, split)
        corpus.set_aside += part.set_aside
        texts = {passage_id: tidy(text) for passage_id, text in part.passages.items()}
        if split == TEST:
            test_texts.update(texts.values())
        for question in part.questions:
            place = f"passage {question.passage_id}, question {question.question_id}"
            text, passage = texts[question.passage_id], part.passages[question.passage_id]
            if split == TRAIN and text in test_texts:
                why = "its passage is in the test file too"
                corpus.set_aside.append(SetAside(str(file), place, "passage_in_test", why))
                continue
            passage_id = question.passage_id
            while corpus.passages.setdefault(passage_id, passage) != passage:
                passage_id += RENAMED
            question = replace(question, passage_id=passage_id, split=split)
            if _is_copy(question, by_id.get(question.question_id)):
                why = "it repeats an earlier record"
                corpus.set_aside.append(SetAside(str(file), place, "repeated_record", why))
                continue
            # Official files reuse an id, so a clash cannot be an error.
            question_id = question.question_id
            while question_id in by_id:
                question_id += RENAMED
            first_id = first_ids.setdefault((text, tidy(question.question).lower()), question_id)
            repeat_of = first_id if first_id != question_id else None
            by_id[question_id] = replace(question, question_id=question_id, repeat_of=repeat_of)
    corpus.questions = sorted(by_id.values(), key=lambda question: question.split == TEST)
    return corpus


def read_questions(file: DataFile, split: str) -> Corpus:
    if file.suffix not in HUB_SUFFIXES:
        return parse_drop(parse_json(file.read(), file), str(file))
    document: dict[str, Any] = defaultdict(lambda: {"qa_pairs": []})
    set_aside = []
    for place, record in read_records(file, ("section_id", "passage", "question")):
        try:
            answers = _hub_answers(record.get("answers_spans") or {}, merged=split == TEST)
            passage_id = required_text(record, "section_id")
            passage = required_text(record, "passage")
            if document[passage_id].setdefault("passage", passage) != passage:
                raise BadRecord("bad_passage", f"an earlier row has another text for {passage_id}")
        except BadRecord as bad:
            set_aside.append(SetAside(str(file), place, *bad.args))
            continue
        document[passage_id]["qa_pairs"].append(record | answers)
    corpus = parse_drop(document, str(file))
    corpus.set_aside += set_aside
    return corpus


def _is_copy(question: Question, earlier: Question | None) -> bool:
    return earlier is not None and question == replace(earlier, repeat_of=None)


def _hub_answers(record: Any, merged: bool) -> dict[str, Any]:
    """Rebuild typed answers from the hub's flat lists.

    In dev the lists merge all annotators, so two spans may be one answer or two: accept both.
    """
    try:
        entries = [
            (kind, as_text(text, "spans"))
            for kind, text in zip(record.get("types", []), record.get("spans", []), strict=True)
        ]
    except (AttributeError, TypeError, ValueError) as error:
        raise BadRecord(
            "bad_answer", "'answers_spans' needs parallel 'spans' and 'types'"
        ) from error
    singles = [_typed_answer(kind, text) for kind, text in entries]
    spans = list(dict.fromkeys(text for kind, text in entries if kind == "span"))
    answer = {"spans": spans} if entries and entries[0][0] == "span" else next(iter(singles), None)
    return {"answer": answer, "validated_answers": singles if merged else []}


def _typed_answer(kind: str, text: str) -> dict[str, Any]:
    if kind != "date":
        return {"number": text} if kind == "number" else {"spans": [text]}
    parts = text.split()
    year = parts.pop() if parts and parts[-1].isdigit() else ""
    day = parts.pop(0) if parts and parts[0].isdigit() else ""
    return {"date": {"day": day, "month": " ".join(parts), "year": year}}
