"""Pair sources that need no generator: found, template and the user's own file."""

from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import pyarrow.compute as pc

from model.core.errors import InputError
from model.core.output.terminal import warn
from model.core.tables import Pair, Probe, Question, read_table, to_rows
from pipeline.pairs.from_file import read_file_pairs, read_lines
from pipeline.pairs.mining.matching import RULES, Candidate, Refusal, best_matches, refusals
from pipeline.pairs.partners import Pairing
from pipeline.pairs.templates.pairing import QUESTION_TYPES, TEMPLATE_SETS, template_pairs
from pipeline.sources.datafile import DataFile
from pipeline.store.outputs import read_record
from pipeline.tasks.identities import spacy_identity
from pipeline.tasks.parameters import choice, choices, device, encoding, number, switch, text
from pipeline.tasks.practice import PracticeQuestions
from pipeline.tasks.questions import Programs, Questions
from pipeline.tasks.sharding import ShardedStage, shard_count
from pipeline.tasks.stage import Counts, Stage, write, write_set_aside

NONE = "none"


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
        write(folder, "refused", Refusal, pairing.refused)
        return {
            "pairs": len(pairing.pairs),
            "paired_questions": len({pair.question_id for pair in pairing.pairs}),
            "new_partners": len(partners),
            **dict(Counter(f"refused.{row.reason}" for row in pairing.refused).most_common()),
            **write_set_aside(folder, pairing.set_aside),
        }


class CandidateStage(ShardedStage):
    """Scores `find` arguments against each other and stores the scores, knowing no threshold."""

    code_version = 9
    table, row_type = "candidates", Candidate
    libraries = ("bert-score", "lemminflect", "snowballstemmer", "spacy", "torch", "transformers")
    device: str

    @cached_property
    def scoring(self) -> "FoundCandidates":
        """The task whose settings name the models and the entities."""
        return self if isinstance(self, FoundCandidates) else FoundCandidates()

    def settings(self) -> dict[str, Any]:
        return Stage.settings(self.scoring)

    def upstream(self) -> list[Stage]:
        return [Questions(), Programs()]

    def models(self) -> list[str]:
        return [name for name in (self.scoring.model, self.scoring.judge) if name != NONE]

    def optional_models(self) -> dict[str, str]:
        return {self.scoring.judge: "[FoundCandidates] judge = none"}

    def other_inputs(self) -> dict[str, Any]:
        return {name: spacy_identity(name)} if (name := self.scoring.spacy) else {}

    def check(self) -> None:
        super().check()
        if (name := self.scoring.spacy) and not spacy_identity(name):
            raise InputError(
                f"[FoundCandidates] spacy: pipeline '{name}' is not installed; "
                f"try: python -m spacy download {name}"
            )

    def partners(self, questions: list[Question]) -> list[Question]:
        """What a passage's questions are scored against."""
        return questions

    def process(self, passage: str, questions: list[Question]) -> list[Candidate]:
        from pipeline.pairs.checking.entailment import load_judge
        from pipeline.pairs.mining.scoring import load_scorer, score_passage

        named, partners = self.scoring, self.partners(questions)
        scorer = load_scorer(named.model, named.layers, self.device)
        entail = None if named.judge == NONE else load_judge(named.judge, self.device).both_ways
        return score_passage(passage, questions, partners, scorer, named.spacy, entail)

    def build(self, folder: Path) -> Counts:
        from pipeline.pairs.mining.scoring import load_scorer, unrelated_score

        scorer = load_scorer(self.scoring.model, self.scoring.layers, self.device)
        return super().build(folder) | {"unrelated_score": unrelated_score(scorer)}

    def above(self, threshold: float) -> list[Candidate]:
        table = read_table(self.folder / "candidates.parquet")
        return to_rows(Candidate, table.filter(pc.greater(table["score"], threshold)))


class FoundCandidates(CandidateStage):
    """Score the `find` arguments of each passage's training questions against each other."""

    serves = "found"
    model = text("bert-base-uncased", "BERTScore's model. Thresholds do not carry between models.")
    layers = number(0, 0, 100, "The layer that BERTScore reads. 0: the package's choice.")
    spacy = text(
        "", "A spaCy pipeline for entities. Empty: the passage's names, numbers and dates."
    )
    judge = text(
        "cross-encoder/nli-MiniLM2-L6-H768",
        "An entailment model that spots paraphrases for the strict rule. none: do without.",
    )
    device = device()
    shards = shard_count()


def threshold() -> Any:
    return number(0.6, 0, 1, "A pair's BERTScore F1 must be above this.")


def rule() -> Any:
    doc = "What else a pair must pass. strict: the meanings agree. paper: the entities do."
    return choice("strict", RULES, doc)


class MatchedPairs(PairSource):
    """A source that keeps each `find`'s best candidate. It loads no model."""

    code_version = 5
    serves: ClassVar[str]
    candidates: ClassVar[type[CandidateStage]]
    threshold: float
    rule: str

    def upstream(self) -> list[Stage]:
        return [self.candidates()]

    def pairing(self) -> Pairing:
        scored = self.parent(CandidateStage)
        usual = read_record(scored.folder)["counts"]["unrelated_score"]
        if self.threshold < usual:
            warn(
                f"[{self.task_family}] threshold: {self.threshold} refuses next to nothing, as "
                f"{scored.scoring.model} gives unrelated phrases {usual}"
            )
        proposed = scored.above(self.threshold)
        return Pairing(
            best_matches(proposed, self.serves, self.threshold, self.rule),
            refused=refusals(proposed, self.threshold, self.rule),
        )


class FoundPairs(MatchedPairs):
    """Pair DROP questions with each other."""

    serves = "found"
    candidates = FoundCandidates
    threshold = threshold()
    rule = rule()


class TemplatePairs(PairSource):
    """Write partners from templates."""

    code_version = 12
    serves = "template"
    libraries = ("lemminflect", "snowballstemmer")
    templates = choice(
        "extended",
        TEMPLATE_SETS,
        "extended: grammatical, for every program. paper: its eight families.",
    )
    types = choices(
        QUESTION_TYPES, QUESTION_TYPES, "The questions that get partners: max, min, count, other."
    )
    siblings = switch(True, "With extended templates, tie counts to longests and shortests.")
    practice = switch(False, "Give practice questions those partners too.")

    def upstream(self) -> list[Stage]:
        return [Questions(), Programs(), *([PracticeQuestions()] if self.practice else [])]

    def pairing(self) -> Pairing:
        written = (
            self.parent(PracticeQuestions).read("questions", Question) if self.practice else []
        )
        questions = [*self.parent(Programs).questions(), *written]
        return self.partners_of(questions, self.parent(Questions).passages())

    def partners_of(self, questions: list[Question], passages: dict[str, str]) -> Pairing:
        return template_pairs(questions, self.templates, self.types, self.siblings, passages)


class FilePairs(PairSource):
    """Read the user's own partners."""

    code_version = 3
    serves = "file"
    path = text("", "A JSON Lines or CSV file of your own partners, for the source 'file'.", False)
    encoding = encoding("path")

    @property
    def file(self) -> DataFile:
        if not self.path:
            raise InputError("[FilePairs] path: not set, but the source 'file' needs it")
        return DataFile(Path(self.path), encoding=self.encoding)

    def files(self) -> dict[str, list[DataFile]]:
        return {"pairs": [self.file]}

    def check(self) -> None:
        read_lines(self.file)

    def pairing(self) -> Pairing:
        return read_file_pairs(self.file, self.parent(Programs).questions())
