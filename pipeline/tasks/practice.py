"""The stage that writes practice questions."""

from collections import Counter
from pathlib import Path

from model.core.tables import Mark, Passage, Question
from pipeline.english.reading import KIND_NAMES
from pipeline.paper.stand_ins import PAPER_PRACTICE
from pipeline.practice.write import write_made_up, write_practice
from pipeline.tasks.parameters import choices, number, switch
from pipeline.tasks.questions import Programs, Questions, Splits
from pipeline.tasks.stage import Counts, Stage, write


class PracticeQuestions(Stage):
    """Write questions with computed answers about the training passages."""

    code_version = 8
    per_passage = number(32, 0, 500, "How many to write about each, at most. 0: the stage is off.")
    seed = number(0, 0, 2**31, "Decides which ones those are.")
    kinds = choices((), KIND_NAMES, "Keep only these kinds, in equal numbers. Empty: all.")
    hard = switch(True, "Also read loose wordings, such as 'two field goals', and ask about teams.")
    held_out = switch(False, "Also write about validation and test passages, to be scored apart.")
    made_up = number(0, 0, 100_000, "How many short everyday reports to make up, and ask about.")

    def upstream(self) -> list[Stage]:
        # Programs, because its rules write these questions' programs too.
        return [Questions(), Programs()]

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
        reports, on_reports, their_marks = write_made_up(self.made_up, self.per_passage, self.seed)
        questions += on_reports
        write(folder, "passages", Passage, reports)
        write(folder, "questions", Question, questions)
        write(folder, "marks", Mark, marks + their_marks)
        return {
            "questions": len(questions),
            "passages": len({question.passage_id for question in questions}),
            **Counter(f"rule.{question.program_rule}" for question in questions),
        }
