"""The stage that ties real questions to practice questions."""

from model.core.tables import Mark, Question
from pipeline.pairs import practised
from pipeline.pairs.partners import Pairing
from pipeline.tasks.pairs import PairSource
from pipeline.tasks.practice import PracticeQuestions
from pipeline.tasks.questions import Programs, Questions
from pipeline.tasks.stage import Stage


class PractisedPairs(PairSource):
    """Tie real questions to practice questions, whose sets are known exactly."""

    serves = practised.SOURCE
    libraries = ("lemminflect", "snowballstemmer")

    def upstream(self) -> list[Stage]:
        return [Questions(), Programs(), PracticeQuestions()]

    def pairing(self) -> Pairing:
        passages, asked = self.parent(Questions).passages(), self.parent(Programs).questions()
        stage = self.parent(PracticeQuestions)
        practice, marks = stage.read("questions", Question), stage.read("marks", Mark)
        return Pairing(practised.practised_pairs(passages, asked, practice, marks))
