"""Pairs for the test questions that a compositional split moves into training.

They are stages of their own, so that the training passages' stages are shared with every other
version and these by both splits. Generating questions is slow, and is not done again for them.
"""

from typing import Any

from model.core.tables import Question
from pipeline.pairs.mining.matching import best_matches
from pipeline.pairs.partners import Pairing, pairable
from pipeline.subsets import pooled
from pipeline.tasks.pairs import CandidateStage, FoundPairs, PairSource, TemplatePairs
from pipeline.tasks.questions import Programs, Questions
from pipeline.tasks.stage import Stage


class PooledCandidates(CandidateStage):
    """FoundCandidates, with its settings, on the test passages."""

    def __init__(self) -> None:
        super().__init__()
        self.device, self.shards = self.scoring.device, self.scoring.shards

    def asked(self) -> dict[str, list[Question]]:
        return pairable(pooled(self.parent(Programs).questions()))


class PooledFoundPairs(PairSource):
    """FoundPairs, with its settings, on the test passages."""

    code_version = FoundPairs.code_version

    def settings(self) -> dict[str, Any]:
        return FoundPairs().settings()

    def upstream(self) -> list[Stage]:
        return [PooledCandidates()]

    def pairing(self) -> Pairing:
        found, candidates = FoundPairs(), self.parent(PooledCandidates).rows()
        return Pairing(best_matches(candidates, found.serves, found.threshold, found.rule))


class PooledTemplatePairs(PairSource):
    """TemplatePairs, with its settings, on the test passages."""

    code_version = TemplatePairs.code_version

    def upstream(self) -> list[Stage]:
        return [Questions(), Programs()]

    def settings(self) -> dict[str, Any]:
        return TemplatePairs().settings()

    def pairing(self) -> Pairing:
        questions = pooled(self.parent(Programs).questions())
        return TemplatePairs().partners_of(questions, self.parent(Questions).passages())


POOLED_SOURCES: dict[str, type[PairSource]] = {
    "template": PooledTemplatePairs,
    "found": PooledFoundPairs,
}
