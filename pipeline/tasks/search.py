"""The stage that searches for programs."""

from collections import Counter
from pathlib import Path

from model.core.tables import SEARCHED, Question
from pipeline.programs.search import with_searched_programs
from pipeline.tasks.parameters import switch
from pipeline.tasks.questions import Programs, Questions
from pipeline.tasks.stage import Counts, Stage, write


class SearchedPrograms(Stage):
    """Guess the programs of training questions that no rule reads. They get no pairs."""

    code_version = 6
    libraries = ("lemminflect", "snowballstemmer")
    enabled = switch(True, "Whether to search. A subset, and [Programs] rules = paper, never do.")

    def upstream(self) -> list[Stage]:
        return [Questions(), Programs()]

    def build(self, folder: Path) -> Counts:
        before = self.parent(Programs).questions()
        after = with_searched_programs(self.parent(Questions).passages(), before)
        write(folder, "questions", Question, after)
        found = [
            old for old, new in zip(before, after, strict=True) if new.program_rule == SEARCHED
        ]
        return {
            "found": len(found),
            "with_several_guesses": sum(len(question.guesses) > 1 for question in after),
            **Counter(f"found.{question.reject_reason}" for question in found),
        }
