"""Merging files of questions into one corpus."""

from dataclasses import replace

from model.core.errors import InputError
from model.core.input.drop import Corpus, SetAside
from model.core.input.layouts import parse_questions
from model.core.tables import TEST, TRAIN, Question
from model.core.text import passage_identity, tidy
from pipeline.sources.datafile import DataFile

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
        texts = {key: passage_identity(text) for key, text in part.passages.items()}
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
    if train and corpus.questions[0].split == TEST:
        raise InputError(f"{train[0]}: every passage is in {test[0]} too; none is left to train on")
    return corpus


def read_questions(file: DataFile, split: str) -> Corpus:
    held_out = split == TEST or file.path.name.startswith("validation")  # as the hub names dev
    return parse_questions(file.read(), str(file), file.suffix, (), held_out, file.encoding)


def _is_copy(question: Question, earlier: Question | None) -> bool:
    return earlier is not None and question == replace(earlier, repeat_of=None)
