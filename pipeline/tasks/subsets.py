"""Pairs for the test questions that a compositional split moves into training.

They are stages of their own, so that the training passages' stages are shared with every other
version and these by both splits. Generating questions is slow, and is not done again for them.
"""

from pathlib import Path
from typing import Any

from tqdm import tqdm

from pipeline.pairs.mining.matching import Candidate, best_matches
from pipeline.pairs.partners import Pairing, pairable
from pipeline.subsets import pooled
from pipeline.tasks.pairs import FoundCandidates, FoundPairs, PairSource, TemplatePairs
from pipeline.tasks.questions import Programs, Questions
from pipeline.tasks.stage import Counts, Stage, write


class PooledCandidates(Stage):
    """FoundCandidates, with its settings, on the test passages."""

    code_version = FoundCandidates.code_version
    libraries = FoundCandidates.libraries

    def settings(self) -> dict[str, Any]:
        return FoundCandidates().settings()

    def models(self) -> list[str]:
        return FoundCandidates().models()

    def upstream(self) -> list[Stage]:
        return [Questions(), Programs()]

    def check(self) -> None:
        FoundCandidates().check()

    def build(self, folder: Path) -> Counts:
        scoring, passages = FoundCandidates(), self.parent(Questions).passages()
        by_passage = sorted(pairable(pooled(self.parent(Programs).questions())).items())
        with tqdm(by_passage, self.task_family, unit="passage", mininterval=1) as bar:
            rows = [row for key, asked in bar for row in scoring.process(passages[key], asked)]
        write(folder, "candidates", Candidate, rows)
        return {"candidates": len(rows)}


class PooledFoundPairs(PairSource):
    """FoundPairs, with its settings, on the test passages."""

    code_version = FoundPairs.code_version

    def settings(self) -> dict[str, Any]:
        return FoundPairs().settings()

    def upstream(self) -> list[Stage]:
        return [PooledCandidates()]

    def pairing(self) -> Pairing:
        found, candidates = FoundPairs(), self.parents[0].read("candidates", Candidate)
        return Pairing(best_matches(candidates, found.serves, found.threshold, found.rule))


class PooledTemplatePairs(PairSource):
    """TemplatePairs, with its settings, on the test passages."""

    code_version = TemplatePairs.code_version

    def settings(self) -> dict[str, Any]:
        return TemplatePairs().settings()

    def pairing(self) -> Pairing:
        return TemplatePairs().partners_of(pooled(self.parent(Programs).questions()))


POOLED_SOURCES: dict[str, type[PairSource]] = {
    "template": PooledTemplatePairs,
    "found": PooledFoundPairs,
}
