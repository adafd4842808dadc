"""Pair sources that need no generator: found, template and the user's own file."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

from model.core.errors import InputError
from model.core.tables import Pair, Probe, Question, read_table, to_rows
from pipeline.pairs.from_file import read_file_pairs, read_lines
from pipeline.pairs.matching import RULES, Candidate, best_matches
from pipeline.pairs.partners import Pairing
from pipeline.pairs.templates import template_pairs
from pipeline.sources.datafile import DataFile
from pipeline.tasks.parameters import choice, device, number, text
from pipeline.tasks.questions import Programs, Questions
from pipeline.tasks.sharding import ShardedStage, shard_count
from pipeline.tasks.stage import Counts, Stage, write, write_set_aside


class PairSource(Stage):
    """A stage whose pairs go into a version. Subclasses implement `pairing`."""

    def upstream(self) -> list[Stage]:
        return [Programs()]

    def pairing(self) -> Pairing:
        raise NotImplementedError

    def build(self, folder: Path) -> Counts:
        pairing = self.pairing()
        partners = {partner.question_id: partner for partner in pairing.partners}
        write(folder, "pairs", Pair, pairing.pairs)
        write(folder, "questions", Question, partners.values())
        write(folder, "probes", Probe, pairing.probes)
        return {
            "pairs": len(pairing.pairs),
            "paired_questions": len({pair.question_id for pair in pairing.pairs}),
            "new_partners": len(partners),
            **write_set_aside(folder, pairing.set_aside),
        }


class CandidateStage(ShardedStage):
    """Scores `find` arguments against each other and stores the scores, knowing no threshold."""

    table, row_type = "candidates", Candidate
    libraries = ("bert-score", "spacy", "torch", "transformers")
    device: str

    @property
    def scoring(self) -> "FoundCandidates":
        """The task whose settings name the model and the entities."""
        raise NotImplementedError

    def models(self) -> list[str]:
        return [self.scoring.model]

    def check(self) -> None:
        super().check()
        name = self.scoring.spacy
        if name and not Path(name).is_dir() and not (name.isidentifier() and find_spec(name)):
            raise InputError(
                f"[FoundCandidates] spacy: pipeline '{name}' is not installed; "
                f"try: python -m spacy download {name}"
            )

    def score(
        self, passage: str, questions: list[Question], partners: list[Question]
    ) -> list[Candidate]:
        from pipeline.pairs.scoring import load_scorer, score_passage

        scorer = load_scorer(self.scoring.model, self.scoring.layers, self.device)
        return score_passage(passage, questions, partners, scorer, self.scoring.spacy)

    def above(self, threshold: float) -> list[Candidate]:
        table = read_table(self.folder / "candidates.parquet")
        keep = [score > threshold for score in table["score"].to_pylist()]
        return to_rows(Candidate, table.filter(keep)) if keep else []


class FoundCandidates(CandidateStage):
    """Score the `find` arguments of each passage's training questions against each other."""

    serves = "found"
    model = text("bert-base-uncased", "BERTScore's model. Thresholds do not carry between models.")
    layers = number(0, 0, 100, "The layer that BERTScore reads. 0: the package's choice.")
    spacy = text(
        "", "A spaCy pipeline for entities. Empty: the passage's names, numbers and dates."
    )
    device = device()
    shards = shard_count()

    @property
    def scoring(self) -> "FoundCandidates":
        return self

    def upstream(self) -> list[Stage]:
        return [Questions(), Programs()]

    def process(self, passage: str, questions: list[Question]) -> list[Candidate]:
        return self.score(passage, questions, questions)


def threshold() -> Any:
    return number(0.6, 0, 1, "A pair's BERTScore F1 must be above this.")


def rule() -> Any:
    return choice("paper", RULES, "What else a pair must pass. paper: the entities agree.")


class MatchedPairs(PairSource):
    """A source that keeps each `find`'s best candidate. It loads no model."""

    serves: ClassVar[str]
    candidates: ClassVar[type[CandidateStage]]
    threshold: float
    rule: str

    def upstream(self) -> list[Stage]:
        return [self.candidates()]

    def matches(self) -> list[Pair]:
        candidates = self.parent(CandidateStage).above(self.threshold)
        return best_matches(candidates, self.serves, self.threshold, self.rule)


class FoundPairs(MatchedPairs):
    """Pair DROP questions with each other."""

    serves = "found"
    candidates = FoundCandidates
    threshold = threshold()
    rule = rule()

    def pairing(self) -> Pairing:
        return Pairing(self.matches())


class TemplatePairs(PairSource):
    """Write partners from templates."""

    serves = "template"

    def pairing(self) -> Pairing:
        return template_pairs(self.parent(Programs).questions())


class FilePairs(PairSource):
    """Read the user's own partners."""

    serves = "file"
    path = text("", "A JSON Lines file of your own partners, for the source 'file'.", False)

    def files(self) -> dict[str, list[DataFile]]:
        if not self.path:
            raise InputError("[FilePairs] path: not set, but the source 'file' needs it")
        return {"pairs": [DataFile(Path(self.path))]}

    def check(self) -> None:
        read_lines(DataFile(Path(self.path)))

    def pairing(self) -> Pairing:
        return read_file_pairs(DataFile(Path(self.path)), self.parent(Programs).questions())
