"""From raw DROP to questions with splits and programs."""

from collections import Counter
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.files import digest
from model.core.input.drop import SetAside
from model.core.language import MODULES
from model.core.output.terminal import warn
from model.core.tables import Annotation, Passage, Question
from pipeline.corrections import chosen_programs, correct_programs
from pipeline.english.reading import KIND_NAMES
from pipeline.programs.assign import RULE_SETS, assign_programs
from pipeline.programs.support import answerable_shares, check_answers
from pipeline.programs.unanswerable import Unanswerable, unanswerable
from pipeline.programs.wordings import Wording, apply_wordings, read_wordings
from pipeline.sources import catalog
from pipeline.sources.annotations import read_annotations
from pipeline.sources.catalog import BREAK, DROP
from pipeline.sources.datafile import DataFile
from pipeline.sources.qdmr import UNMATCHED, read_decompositions
from pipeline.sources.questions import RENAMED, dispute, has_drop_ids, read_corpus
from pipeline.splits import split_by_passage, withhold_answers
from pipeline.tasks.corrections import Corrections
from pipeline.tasks.parameters import choice, choices, encoding, number, paths, text
from pipeline.tasks.stage import Counts, Stage, write, write_set_aside

_DOUBTS = {
    "disputed": "another answer than an earlier copy",
    "unanswered": "no 'answer'",
    "renamed": "another one's query_id",
}


class QuestionStage(Stage):
    """A stage that writes the question table, each adding to the last one's."""

    def questions(self) -> list[Question]:
        return self.read("questions", Question)


class Questions(QuestionStage):
    """Read and check DROP, or a user's own questions."""

    code_version = 10
    libraries = ("luigi", "pyarrow")

    def files(self) -> dict[str, list[DataFile]]:
        where = paths()
        data = where.data_folder
        if where.own_questions:
            return {
                "train": _own(where.train, "train", where.encoding),
                "test": _own(where.test, "dev", where.test_encoding),
            }
        found = {"train": DROP.find(data, "train"), "test": DROP.find(data, "dev")}
        # One file alone may be a user's own, which must not be mixed with the real DROP.
        if any(found.values()):
            return found
        return {"train": [DROP.published(data, "train")], "test": [DROP.published(data, "dev")]}

    def settings(self) -> dict[str, Any]:
        named = {"encoding": paths().encoding, "test_encoding": paths().test_encoding}
        return {key: value for key, value in named.items() if value}

    def other_inputs(self) -> dict[str, Any]:
        # A user's modules decide which given programs can be read, here and in later stages.
        return {"the declared modules": digest(MODULES)}

    def check(self) -> None:
        read_corpus(**self.files())

    def build(self, folder: Path) -> Counts:
        corpus = read_corpus(**self.files())
        write(folder, "passages", Passage, (Passage(*item) for item in corpus.passages.items()))
        write(folder, "questions", Question, corpus.questions)
        by_id = {question.question_id: question for question in corpus.questions}
        doubtful = {
            "disputed": [
                q for q in by_id.values() if q.repeat_of and dispute([by_id[q.repeat_of], q])
            ],
            "unanswered": [q for q in corpus.questions if not q.golds],
            "renamed": [q for q in corpus.questions if q.question_id.endswith(RENAMED)],
        }
        for name, cause in _DOUBTS.items():
            if found := doubtful[name]:
                warn(f"{len(found):,} questions have {cause}, such as {found[0].question_id}")
        return {
            **{name: len(found) for name, found in doubtful.items()},
            "passages": len(corpus.passages),
            "questions": len(corpus.questions),
            "repeats": sum(bool(question.repeat_of) for question in corpus.questions),
            **write_set_aside(folder, corpus.set_aside),
        }

    def passages(self) -> dict[str, str]:
        return {row.passage_id: row.passage for row in self.read("passages", Passage)}


class Splits(QuestionStage):
    """Hold out some training passages, and withhold some training answers."""

    code_version = 6
    validation_fraction = number(0.15, 0, 0.9, "The share of training passages held out.")
    test_fraction = number(0.0, 0, 0.9, "A further share of them that joins the test split.")
    answered_fraction = number(1.0, 0, 1, "The share of training questions that keep their answer.")
    withheld = choices(
        (), KIND_NAMES, "Kinds of question, such as count_plays, with no answer or practice."
    )
    seed = number(0, 0, 2**31, "Decides which passages and questions those are.")

    def upstream(self) -> list[Stage]:
        return [Questions()]

    def check(self) -> None:
        if self.validation_fraction + self.test_fraction >= 1:
            raise InputError(
                "[Splits] validation_fraction and test_fraction: leave no passage to train on"
            )

    def build(self, folder: Path) -> Counts:
        source = self.parent(Questions)
        passages = source.passages()
        split = split_by_passage(
            passages, source.questions(), self.validation_fraction, self.seed, self.test_fraction
        )
        kept = withhold_answers(passages, split, self.answered_fraction, self.withheld, self.seed)
        write(folder, "questions", Question, kept)
        lost = sum(before.golds != after.golds for before, after in zip(split, kept, strict=True))
        return {**Counter(q.split for q in kept), "withheld_answers": lost}


class Programs(QuestionStage):
    """Give programs by a question's wording and by converting BREAK's QDMR."""

    code_version = 14
    libraries = ("lemminflect", "pandas", "snowballstemmer")
    rules = choice(
        "extended",
        RULE_SETS,
        "extended: our table of question kinds, then the paper's rules. paper: those alone.",
    )
    wordings = text("", "A CSV file of your own wordings and their programs, which go before ours.")
    wordings_encoding = encoding("wordings")

    def upstream(self) -> list[Stage]:
        return [Questions(), Splits()]

    def files(self) -> dict[str, list[DataFile]]:
        where, splits = paths(), ("train", "dev")
        found = [file for split in splits for file in BREAK.find(where.data_folder, split)]
        if not found and not where.own_questions and self._asks_drop():
            found = [BREAK.published(where.data_folder, split) for split in splits]
        own = DataFile(Path(self.wordings), encoding=self.wordings_encoding)
        return {"break": found, "wordings": [own] * bool(self.wordings)}

    def own_wordings(self) -> list[Wording]:
        return [wording for file in self.files()["wordings"] for wording in read_wordings(file)]

    def settings(self) -> dict[str, Any]:
        # Not the file's hash, or a new veto would rerun every model after this stage.
        programs = Corrections().programs()
        return super().settings() | ({"corrections": digest(programs)[:12]} if programs else {})

    def check(self) -> None:
        read_decompositions(self.files()["break"])
        self.own_wordings()

    def build(self, folder: Path) -> Counts:
        passages, asked = self.parent(Questions).passages(), self.parent(Splits).questions()
        chosen = chosen_programs(asked, Corrections().lines(), Corrections().path)
        decompositions, set_aside = read_decompositions(self.files()["break"], asked)
        questions = assign_programs(passages, asked, decompositions, self.rules)
        questions, taken = apply_wordings(correct_programs(questions, chosen), self.own_wordings())
        verdicts = check_answers(passages, questions)
        write(folder, "questions", Question, questions)
        write(folder, "unanswerable", Unanswerable, hopeless := unanswerable(verdicts))
        outcomes = Counter(
            f"rule.{q.program_rule}" if q.program else f"rejected.{q.reject_reason}"
            for q in questions
        )
        return {
            **dict(outcomes.most_common()),
            **{f"wording.{place}": count for place, count in taken.items()},
            **{f"answerable.{k}": v for k, v in answerable_shares(verdicts).items()},
            "unanswerable": len(hopeless),
            "checked_against_answers": len(verdicts),
            **self._write_unmatched(folder, [row for row in set_aside if row.reason == UNMATCHED]),
            **write_set_aside(folder, [row for row in set_aside if row.reason != UNMATCHED]),
        }

    def _write_unmatched(self, folder: Path, rows: list[SetAside]) -> Counts:
        """In one line, since a part of DROP leaves most of BREAK over."""
        write(folder, "unmatched", SetAside, rows)
        if rows:
            warn(
                f"{len(rows):,} rows of BREAK match no question, such as {rows[0].file}: "
                f"{rows[0].place}; they are listed in {self.folder / 'unmatched.parquet'}"
            )
        return {"unmatched_decompositions": len(rows)}

    def _asks_drop(self) -> bool:
        """BREAK decomposes DROP's questions only, so nobody else's justify downloading it."""
        files = [file for files in self.parent(Questions).files().values() for file in files]
        return any(file.member or has_drop_ids(file, file.sha256) for file in files)


class Annotations(Stage):
    """Align the module-output annotations with our passages."""

    def upstream(self) -> list[Stage]:
        return [Questions()]

    def files(self) -> dict[str, list[DataFile]]:
        return {"annotations": catalog.annotation_files(paths().data_folder)}

    def check(self) -> None:
        for file in self.files()["annotations"]:
            read_annotations(file, {}, [])

    def build(self, folder: Path) -> Counts:
        source = self.parent(Questions)
        rows = [
            row
            for file in self.files()["annotations"]
            for row in read_annotations(file, source.passages(), source.questions())
        ]
        write(folder, "annotations", Annotation, rows)
        return {"questions": len({row.question_id for row in rows}), "spans": len(rows)}


def _own(path: str, split: str, encoding: str) -> list[DataFile]:
    member = DROP.at(Path(path), split).member
    return [DataFile(Path(path), member, encoding=encoding)] if path else []
