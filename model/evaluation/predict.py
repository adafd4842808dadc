"""Running a network over many questions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import zip_longest

from tqdm import tqdm

from model.base import BaseNetwork, Prediction
from model.confidence import confidence
from model.core.language import Node, parse
from model.core.metric import is_declined
from model.core.output.terminal import warn
from model.core.pretrained.devices import torch_settings
from model.core.tables import Probe, Question
from model.encoding.packing import Item

# A batch's questions times its passage length, which is what the modules' memory grows with.
BATCH_CELLS = 16_384
SILENT_SECONDS = 3  # after which progress shows, even if it was not asked for

Request = tuple[str, str, Node | None]  # a passage id, a question and a program; None: the parser's


class Predictor:
    """Keeps the wordpieces of what it has read, since validation reads it again each epoch."""

    def __init__(self, network: BaseNetwork, passages: Mapping[str, str]) -> None:
        self.network = network
        self._passage = cache(lambda key: network.featurize.passage(passages[key]))
        self._question = cache(network.featurize.question)

    @torch_settings()
    def expect(self, questions: Sequence[Question], probes: Iterable[Probe] = ()) -> None:
        """Keep what frozen layers give for these, which other runs with such layers then reuse."""
        passage_of = {question.question_id: question.passage_id for question in questions}
        asked = [(question.passage_id, question.question) for question in questions]
        asked += [
            (passage_of[probe.question_id], probe.partner_question)
            for probe in probes
            if probe.question_id in passage_of
        ]
        self.network.eval().expect(self._item(*each) for each in asked)

    def gold_programs(
        self, questions: Sequence[Question], wanted: bool = True
    ) -> list[Node | None]:
        """Each question's own program, if that is wanted and the network can run it."""
        wanted = wanted and bool(self.network.vocabulary)
        gold = [parse(q.program) if q.program and wanted else None for q in questions]
        given = [None if program and self.network.lacking(program) else program for program in gold]
        if unknown := given.count(None) - gold.count(None):
            warn(
                f"{unknown:,} gold programs need a module that the run lacks; it uses its parser's"
            )
        return given

    def predict(
        self,
        questions: Sequence[Question],
        given: Sequence[Node | None] = (),
        progress: bool = False,
    ) -> list[Prediction]:
        """Of a question, only its text, its passage and its file's layout are looked at."""
        requests = [(q.passage_id, q.question, p) for q, p in zip_longest(questions, given)]
        # DROP's metric compares words, and its gold numbers are in digits.
        return [
            replace(p, answer=(p.digits,)) if p.digits and not q.by_value else p
            for q, p in zip(questions, self._run(requests, progress), strict=True)
        ]

    def answers(
        self, questions: Sequence[Question], gold_programs: bool = False, progress: bool = False
    ) -> dict[str, tuple[str, ...]]:
        predictions = self.predict(
            questions, self.gold_programs(questions, gold_programs), progress
        )
        return {q.question_id: p.answer for q, p in zip(questions, predictions, strict=True)}

    def inspect(
        self, requests: Sequence[Request], typed: bool = False, hinted: bool = True
    ) -> list[Prediction]:
        """With every step's output."""
        return self._run(requests, progress=False, inspected=True, typed=typed, hinted=hinted)

    def _item(self, passage_id: str, question: str) -> Item:
        return Item(self._passage(passage_id), self._question(question))

    @torch_settings()
    def _run(
        self, requests: Sequence[Request], progress: bool, **options: bool
    ) -> list[Prediction]:
        self.network.eval()
        items = [self._item(passage_id, question) for passage_id, question, _ in requests]
        given = [
            None if item.question.lost else r[-1] for item, r in zip(items, requests, strict=True)
        ]
        predictions: list[Prediction] = []
        patience = 0 if progress else SILENT_SECONDS
        with tqdm(
            desc="Predicting", total=len(items), leave=progress, delay=patience, mininterval=1
        ) as bar:
            for part in _batches(items):
                predictions += self.network.predict(items[part], given[part], **options)
                bar.update(part.stop - part.start)
        most = self.network.settings.question_tokens
        cut = (
            f"the question has more than the {most} wordpieces that the run reads (question_tokens)"
        )
        read = (Prediction(p.item, reason=cut) if p.item.question.lost else p for p in predictions)
        if not (weights := self.network.calibration):
            return list(read)
        return [
            replace(p, confidence=0.0 if is_declined(p.answer) else confidence(p.signs, weights))
            for p in read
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
