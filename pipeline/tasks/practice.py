"""The stage that writes practice questions."""

from collections import Counter
from pathlib import Path
from typing import Any

from model.core.files import file_sha256
from model.core.tables import Mark, Passage, Question
from pipeline.english.reading import KIND_NAMES
from pipeline.paper.stand_ins import PAPER_PRACTICE
from pipeline.practice.documents import FOLDER, draw_documents
from pipeline.practice.lookups import draw_lookups
from pipeline.practice.write import write_practice
from pipeline.sources.catalog import SQUAD
from pipeline.sources.datafile import DataFile
from pipeline.sources.squad import read_squad
from pipeline.tasks.parameters import choices, number, paths, switch
from pipeline.tasks.questions import Programs, Questions, Splits
from pipeline.tasks.stage import Counts, Stage, write


class PracticeQuestions(Stage):
    """Write questions with computed answers about the training passages."""

    code_version = 10
    per_passage = number(32, 0, 500, "How many to write about each, at most. 0: the stage is off.")
    seed = number(0, 0, 2**31, "Decides which ones those are.")
    kinds = choices((), KIND_NAMES, "Keep only these kinds, in equal numbers. Empty: all.")
    hard = switch(True, "Also read loose wordings, such as 'two field goals', and ask about teams.")
    held_out = switch(False, "Also write about validation and test passages, to be scored apart.")
    made_up = number(0, 0, 100_000, "How many of our 491 model-written documents to add.")
    lookups = number(0, 0, 100_000, "How many of SQuAD's paragraphs to add, with their questions.")

    def upstream(self) -> list[Stage]:
        # Programs, because its rules write these questions' programs too.
        return [Questions(), Programs()]

    def files(self) -> dict[str, list[DataFile]]:
        data = paths().data_folder
        return {"squad": SQUAD.found_or_published(data, "train")} if self.lookups else {}

    def other_inputs(self) -> dict[str, Any]:
        return {file.name: file_sha256(file) for file in FOLDER.glob("*.toml") if self.made_up}

    def build(self, folder: Path) -> Counts:
        passages, asked = self.parent(Questions).passages(), self.parent(Programs).questions()
        questions, marks = write_practice(
            passages,
            asked,
            self.per_passage,
            self.seed,
            Splits().withheld,
            self.held_out,
            self.kinds,
            self.hard,
            PAPER_PRACTICE if Programs().rules == "paper" else None,
        )
        documents, written, their_marks = draw_documents(self.made_up, self.per_passage, self.seed)
        squad, _ = read_squad(self.files().get("squad", []))
        paragraphs, lookups = draw_lookups(squad, self.lookups, self.per_passage, self.seed)
        questions += written + lookups
        write(folder, "passages", Passage, documents + paragraphs)
        write(folder, "questions", Question, questions)
        write(folder, "marks", Mark, marks + their_marks)
        return {
            "questions": len(questions),
            "passages": len({question.passage_id for question in questions}),
            **Counter(f"rule.{question.program_rule}" for question in questions),
        }
