"""Merging files of questions into one corpus."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache

from model.core.copies import first_copies
from model.core.errors import InputError
from model.core.input.drop import BadRecord, Corpus, setting_aside
from model.core.input.layouts import parse_questions
from model.core.metric import agree
from model.core.tables import TEST, TRAIN, Question
from model.core.text import passage_identity, tidy
from pipeline.sources.datafile import DataFile

RENAMED = "+"  # added to an id that is already taken

Wording = tuple[str, str]  # a passage's identity, and a question's words


def read_corpus(train: list[DataFile], test: list[DataFile]) -> Corpus:
    """One corpus with unique ids, repeats marked, and no test passage among the training ones."""
    files = [*((TEST, file) for file in test), *((TRAIN, file) for file in train)]
    parts = [read_questions(file, split) for split, file in files]
    first = first_copies(
        text for part in parts for text in part.passages.values() if train and test
    )
    tested = {first.get(text) for part in parts[: len(test)] for text in part.passages.values()}
    corpus = Corpus()
    by_id: dict[str, Question] = {}
    first_ids: dict[Wording, str] = {}
    for (split, file), part in zip(files, parts, strict=True):
        corpus.set_aside += part.set_aside
        identities = {key: passage_identity(text) for key, text in part.passages.items()}
        copies: dict[Wording, list[Question]] = defaultdict(list)
        for question in part.questions:
            copies[_wording(question, identities)].append(question)
        disputes = {wording: dispute(asked) for wording, asked in copies.items()}
        for question in part.questions:
            place = f"passage {question.passage_id}, question {question.question_id}"
            wording, passage = _wording(question, identities), part.passages[question.passage_id]
            with setting_aside(corpus.set_aside, file, place):
                if split == TRAIN and test and first[passage] in tested:
                    raise BadRecord("passage_in_test", "its passage is in the test file too")
                if split == TRAIN and disputes[wording]:
                    raise BadRecord("conflicting_answers", disputes[wording])
                passage_id = question.passage_id
                while corpus.passages.setdefault(passage_id, passage) != passage:
                    passage_id += RENAMED
                question = replace(question, passage_id=passage_id, split=split)
                if _is_copy(question, by_id.get(question.question_id)):
                    raise BadRecord("repeated_record", "it repeats an earlier record")
                _add(question, wording, by_id, first_ids)
    corpus.questions = sorted(by_id.values(), key=lambda question: question.split == TEST)
    if train and not any(question.split == TRAIN for question in corpus.questions):
        if (last := corpus.set_aside[-1]).reason != "passage_in_test":
            raise InputError(f"{last}; no usable question is left")
        raise InputError(f"{train[0]}: every passage is in {test[0]} too; none is left to train on")
    return corpus


def dispute(copies: list[Question]) -> str:
    """What is wrong if the copies of a question have answers that cannot all be right."""
    first, *others = [question for question in copies if question.golds] or copies
    for other in others:
        if other.golds and not agree(first, other):
            ours, theirs = first.accepted[0], other.accepted[0]
            return f"'{first.question:.80}' has the answer '{ours:.40}', and again '{theirs:.40}'"
    return ""


def _wording(question: Question, identities: dict[str, str]) -> Wording:
    return identities[question.passage_id], tidy(question.question).lower()


def _add(
    question: Question, wording: Wording, by_id: dict[str, Question], first_ids: dict[Wording, str]
) -> None:
    question_id = question.question_id
    while question_id in by_id:  # official files reuse an id, so a clash cannot be an error
        question_id += RENAMED
    first_id = first_ids.setdefault(wording, question_id)
    repeat_of = first_id if first_id != question_id else None
    by_id[question_id] = replace(question, question_id=question_id, repeat_of=repeat_of)
    if question.split == TRAIN and not by_id[first_id].golds:  # only the first is trained on
        gold = ("answer", "validated_answers", "unanswerable")
        by_id[first_id] = replace(by_id[first_id], **{key: getattr(question, key) for key in gold})


def read_questions(file: DataFile, split: str) -> Corpus:
    held_out = split == TEST or file.path.name.startswith("validation")  # as the hub names dev
    return parse_questions(file.read(), str(file), file.suffix, (), held_out, file.encoding)


@cache
def has_drop_ids(file: DataFile, sha256: str) -> bool:
    """The file's hash is an argument only so that an edited file is read again."""
    passage_ids = read_questions(file, TEST).passages
    return any(re.fullmatch(r"(nfl|history)_\d+", passage_id) for passage_id in passage_ids)


def _is_copy(question: Question, earlier: Question | None) -> bool:
    return earlier is not None and question == replace(earlier, repeat_of=None)
