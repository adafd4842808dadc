"""Running a network over many questions."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from tqdm import tqdm

from model.core.language import parse
from model.core.tables import Question
from model.nmn.network import Network, Prediction
from model.nmn.packing import Item

# A batch's questions times its passage length, which is what the modules' memory grows with.
BATCH_CELLS = 16_384


class Predictor:
    """Keeps the wordpieces of what it has read, since validation reads it again each epoch."""

    def __init__(self, network: Network, passages: Mapping[str, str]) -> None:
        self.network = network
        self._passage = cache(lambda key: network.featurize.passage(passages[key], key))
        self._question = cache(network.featurize.question)

    def predict(
        self, questions: Sequence[Question], gold_programs: bool = False, progress: bool = False
    ) -> list[Prediction]:
        """Only with `gold_programs` is anything but a question's text and passage looked at."""
        self.network.eval()
        items = [Item(self._passage(q.passage_id), self._question(q.question)) for q in questions]
        given = [parse(q.program) if gold_programs and q.program else None for q in questions]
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


def _batches(items: Sequence[Item]) -> Iterator[slice]:
    start = longest = 0
    for at, item in enumerate(items):
        longest = max(longest, len(item.passage))
        if at > start and (at + 1 - start) * longest > BATCH_CELLS:
            yield slice(start, at)
            start, longest = at, len(item.passage)
    if items:
        yield slice(start, len(items))
