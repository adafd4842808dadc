"""Checked pairs: a reader answers template partners, and the gold answers confirm it."""

from functools import cache, cached_property
from pathlib import Path

from model.core.pretrained.reader import DEFAULT_READER, SpanReader
from model.core.tables import Pair, Question
from pipeline.pairs import checked
from pipeline.pairs.partners import Pairing
from pipeline.tasks.pairs import PairSource, TemplatePairs
from pipeline.tasks.parameters import device, number, precision, text
from pipeline.tasks.questions import Programs, Questions
from pipeline.tasks.sharding import ShardedStage, shard_count
from pipeline.tasks.stage import Counts, Stage

load_reader = cache(SpanReader)


class CheckedAnswers(ShardedStage):
    """Ask a reader for the operands of training differences, sums and comparisons."""

    serves = checked.SOURCE
    table, row_type = "readings", checked.Reading
    libraries = ("torch", "transformers")

    reader = text(DEFAULT_READER, "An extractive reader: a hub name or a folder.")
    characters = number(400, 1, 10**6, "How much of a passage it reads, in whole sentences.")
    precision = precision()
    device = device()
    shards = shard_count()

    def upstream(self) -> list[Stage]:
        return [Questions(), Programs(), TemplatePairs()]

    def models(self) -> list[str]:
        return [self.reader]

    @cached_property
    def templates(self) -> checked.Templates:
        stage = self.parent(TemplatePairs)
        return checked.operand_partners(
            stage.read("pairs", Pair), stage.read("questions", Question)
        )

    def process(self, passage: str, questions: list[Question]) -> list[checked.Reading]:
        reader = load_reader(self.reader, self.device, self.precision)
        read = cache(lambda query: reader.read(query, passage, self.characters))
        return [
            checked.Reading(
                question.passage_id,
                question.question_id,
                node,
                guess.start,
                guess.end,
                guess.chance,
            )
            for question in questions
            if question.answer.strings
            for node, query in checked.queries(question, self.templates).items()
            for guess in read(query)
        ]


class CheckedPairs(PairSource):
    """Keep the partners whose answers give their question's gold answer. It loads no model."""

    code_version = 3
    serves = checked.SOURCE
    threshold = number(0.01, 0, 1, "The reader's chance for an operand must be above this.")

    def upstream(self) -> list[Stage]:
        return [Questions(), Programs(), CheckedAnswers()]

    def pairing(self) -> Pairing:
        return self._checked[0]

    def build(self, folder: Path) -> Counts:
        return super().build(folder) | dict(sorted(self._checked[1].items()))

    @cached_property
    def _checked(self) -> tuple[Pairing, Counts]:
        answers = self.parent(CheckedAnswers)
        return checked.checked_pairs(
            self.parent(Questions).passages(),
            self.parent(Programs).questions(),
            answers.templates,
            answers.rows(),
            self.threshold,
        )
