"""Running a network over many questions."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from tqdm import tqdm

from model.core.language import Node, parse
from model.core.tables import Question
from model.encoding.packing import Item
from model.nmn.execution.inspection import Execution
from model.nmn.network import Network, Prediction

# A batch's questions times its passage length, which is what the modules' memory grows with.
BATCH_CELLS = 16_384


class Predictor:
    """Keeps the wordpieces of what it has read, since validation reads it again each epoch."""

    def __init__(self, network: Network, passages: Mapping[str, str]) -> None:
        self.network = network
        self._passage = cache(lambda key: network.featurize.passage(passages[key], key))
        self._question = cache(network.featurize.question)

    @property
    def has_steps(self) -> bool:
        """False for a black-box model."""
        return hasattr(self.network, "inspect")

    def lacking(self, program: Node) -> list[str]:
        """The program's modules that the network was built without."""
        modules = [node.module for node in program.post_order()] if self.has_steps else []
        return [module for module in modules if module not in self.network.grammar.modules]

    def expect(self, questions: Sequence[Question]) -> None:
        """Keep what frozen layers give for these, which other runs with such layers then reuse."""
        if self.has_steps:
            self.network.expect(map(self._item, questions))

    def _item(self, question: Question) -> Item:
        return Item(self._passage(question.passage_id), self._question(question.question))

    def predict(
        self, questions: Sequence[Question], gold_programs: bool = False, progress: bool = False
    ) -> list[Prediction]:
        """Only with `gold_programs` is anything but a question's text and passage looked at."""
        self.network.eval()
        items = list(map(self._item, questions))
        gold = [parse(q.program) if gold_programs and q.program else None for q in questions]
        given = [None if program and self.lacking(program) else program for program in gold]
        predictions: list[Prediction] = []
        with tqdm(desc="Predicting", total=len(items), disable=not progress, mininterval=1) as bar:
            for part in _batches(items):
                predictions += self.network.predict(items[part], given[part])
                bar.update(part.stop - part.start)
        return predictions

    def answers(
        self, questions: Sequence[Question], gold_programs: bool = False, progress: bool = False
    ) -> dict[str, tuple[str, ...]]:
        predictions = self.predict(questions, gold_programs, progress)
        return {q.question_id: p.answer for q, p in zip(questions, predictions, strict=True)}

    def inspect(
        self, requests: Sequence[tuple[str, str, Node | None]], typed: bool = False
    ) -> list[Execution]:
        """Every step's output, for each passage id, question and program (None: the parser's)."""
        self.network.eval()
        items = [Item(self._passage(key), self._question(text)) for key, text, _ in requests]
        given = [program for *_, program in requests]
        return [
            execution
            for part in _batches(items)
            for execution in self.network.inspect(items[part], given[part], typed)
        ]


def _batches(items: Sequence[Item]) -> Iterator[slice]:
    start = longest = 0
    for at, item in enumerate(items):
        longest = max(longest, len(item.passage))
        if at > start and (at + 1 - start) * longest > BATCH_CELLS:
            yield slice(start, at)
            start, longest = at, len(item.passage)
    if items:
        yield slice(start, len(items))
