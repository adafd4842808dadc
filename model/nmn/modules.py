"""The modules. Each runs all its calls in a batch at once.

An attention is [n, T] log weights. With the `gru` readout they sum to one, as in the paper.
With `direct`, they are each wordpiece's chance of belonging to the set, so they keep its size.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from model.nmn import symbolic
from model.nmn.alignment import Bilinear, DistancePrior, dot_by_row, window_loss
from model.nmn.encoder import Encoded
from model.nmn.features import NO_STEM, number_code
from model.nmn.packing import Batch, Columns
from model.nmn.readouts import GruCounter, GruTagger, PeakTagger, SumCounter, neighbours
from model.nmn.symbolic import NEVER, Outcomes, masked, normalised, transport
from model.settings import Settings

OVERLAP_REACH = 8
IMPLICIT_NUMBERS = (0, 100)
# Modules that align, and so have a window loss.
ALIGNING = frozenset(
    "project find-max-num find-min-num num-compare-lt num-compare-gt date-compare-lt "
    "date-compare-gt find-num find-date time-diff time-diff-single".split()
)


@dataclass
class Scene:
    """What all modules share while a batch's programs run."""

    batch: Batch
    encoded: Encoded
    passage_parts: dict[str, tuple[Tensor, Tensor]] = field(default_factory=dict)
    # Side losses by name, each as (questions [n], losses [n]).
    losses: dict[str, list[tuple[Tensor, Tensor]]] = field(default_factory=dict)


@dataclass
class Calls:
    """The calls of one module."""

    scene: Scene
    questions: Tensor  # [n]
    argument: Tensor  # [n, Q] the parser's attention at the step that emitted the call

    @cached_property
    def rows(self) -> Tensor:
        return self.scene.batch.rows[self.questions]

    @cached_property
    def mask(self) -> Tensor:
        return self.scene.batch.passage_mask[self.rows]  # [n, T]

    @cached_property
    def query(self) -> Tensor:
        """The string argument as a vector: [n, H]."""
        words = self.scene.encoded.questions.index_select(0, self.questions)  # [n, Q, H]
        return (self.argument[:, None] @ words).squeeze(1)

    def add_loss(self, name: str, losses: Tensor) -> None:
        self.scene.losses.setdefault(name, []).append((self.questions, losses))


class Modules(nn.Module):
    def __init__(self, width: int, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.memberships = settings.readout == "direct"
        scale = settings.score_scale
        self.find_query = nn.Linear(width, width, bias=False)
        nn.init.normal_(self.find_query.weight, std=1 / width)
        self.gate = nn.Linear(3 * width, 1)
        self.implicit = nn.Sequential(nn.Linear(width, width), nn.Linear(width, 2, bias=False))
        self.bilinears: Any = nn.ModuleDict(
            {n: Bilinear(width, scale) for n in ("main", "start", "end")}
        )
        falloffs = {"numbers": 1.5, "dates": 1.0, "start": 0.5, "end": 0.5, "pieces": 0.5}
        self.priors = nn.ModuleDict(
            {name: DistancePrior(f) for name, f in falloffs.items() if settings.distance_prior}
        )
        if settings.word_overlap:
            distance = torch.arange(-OVERLAP_REACH, OVERLAP_REACH + 1).abs()
            self.overlap_kernel = nn.Parameter(
                torch.where(distance == 0, 2.5, 0.6 / distance.sqrt())
            )
        self.counter = SumCounter() if self.memberships else GruCounter()
        self.tagger = PeakTagger() if self.memberships else GruTagger(layers=3, dropout=0.2)
        if self.memberships:
            self.find_bias = nn.Parameter(torch.tensor(-7.0))  # a set starts with a few members

    def implementation(self, module: str) -> Callable[..., Any]:
        table: dict[str, Callable[..., Any]] = {
            "find": self.find,
            "filter": self.filter,
            "find-max-num": partial(self.extreme, largest=True),
            "find-min-num": partial(self.extreme, largest=False),
            "project": self.project,
            "num-compare-lt": partial(self.compare, kind="numbers", smaller=True),
            "num-compare-gt": partial(self.compare, kind="numbers", smaller=False),
            "date-compare-lt": partial(self.compare, kind="dates", smaller=True),
            "date-compare-gt": partial(self.compare, kind="dates", smaller=False),
            "find-num": partial(self.read, kind="numbers"),
            "implicit-num": self.implicit_number,
            "find-date": partial(self.read, kind="dates"),
            "time-diff": self.time_diff,
            "time-diff-single": self.time_diff_single,
            "num-add": lambda calls, x, y: symbolic.combine(x, y, sign=1),
            "num-diff": lambda calls, x, y: symbolic.combine(x, y, sign=-1),
            "count": self.count,
            "spans": lambda calls, attention: self.tagger(attention, calls.mask),
        }
        return table[module]

    def find(self, calls: Calls) -> Tensor:
        query = self.find_query(calls.query) * self.settings.score_scale
        scores = dot_by_row(query, calls.scene.encoded.passages, calls.rows)  # [n, T]
        if self.settings.word_overlap:
            around = neighbours(_overlap(calls)[..., None], OVERLAP_REACH)  # [n, T, 2 * reach + 1]
            scores = scores + around @ self.overlap_kernel
        if self.memberships:
            return masked(logsigmoid(scores + self.find_bias), calls.mask)
        return normalised(scores, calls.mask)

    def filter(self, calls: Calls, attention: Tensor) -> Tensor:
        # w . [q; s; q * s] is linear in s, the sum of a sentence's first and last vectors.
        on_query, on_sentence, on_product = self.gate.weight.view(3, -1)
        direction = on_sentence + on_product * calls.query
        scores = dot_by_row(direction, calls.scene.encoded.passages, calls.rows)  # [n, T]
        sentences = calls.scene.batch.sentences[calls.rows].masked_fill(~calls.mask, 2**31)
        first = torch.searchsorted(sentences, sentences)
        last = torch.searchsorted(sentences, sentences, right=True) - 1
        offset = calls.query @ on_query + self.gate.bias  # [n]
        gate = logsigmoid(scores.gather(1, first) + scores.gather(1, last) + offset[:, None])
        kept = attention + gate
        return masked(kept, calls.mask) if self.memberships else normalised(kept, calls.mask)

    def project(self, calls: Calls, attention: Tensor) -> Tensor:
        # T x T is the costliest thing here, so each passage is done alone, at its own length.
        scene, bilinear = calls.scene, self.bilinears["main"]
        needed, rows = calls.rows.unique(return_inverse=True)
        moved = torch.full_like(attention, NEVER)
        passages = scene.encoded.passages.index_select(0, needed).split(1)
        for at, (row, passage) in enumerate(zip(needed.tolist(), passages, strict=True)):
            chosen = (rows == at).nonzero().squeeze(1)
            part = Calls(scene, calls.questions[chosen], calls.argument.index_select(0, chosen))
            length = int(scene.batch.passage_mask[row].sum())
            passage, mask = passage[:, :length], part.mask[:, :length]  # [1, T, H] and [n, T]
            positions = torch.arange(length, device=rows.device)[None]
            scores = bilinear.passage_part(passage, passage)  # [1, T, T]
            if "pieces" in self.priors:
                scores += self.priors["pieces"](
                    scene.batch.sentences[row, None, :length], positions
                )
            by_query = bilinear.query_part(part.query, passage, torch.zeros_like(chosen))
            alignment = (scores + by_query[:, None]).log_softmax(-1)
            self._supervise(part, alignment, mask, Columns(positions, positions, mask), False)
            moved[chosen, :length] = transport(attention[chosen, :length], alignment)
        return moved

    def extreme(self, calls: Calls, attention: Tensor, largest: bool) -> Tensor:
        alignment, _ = self._align(calls, "numbers")
        return symbolic.extreme(normalised(attention, calls.mask), alignment, largest)

    def compare(
        self, calls: Calls, first: Tensor, second: Tensor, kind: str, smaller: bool
    ) -> Tensor:
        x, y = self._values(calls, kind, first, second)
        first, second = normalised(first, calls.mask), normalised(second, calls.mask)
        return symbolic.choose(first, second, x, y, smaller)

    def read(self, calls: Calls, attention: Tensor, kind: str) -> Outcomes:
        return self._values(calls, kind, attention)[0]

    def implicit_number(self, calls: Calls) -> Outcomes:
        log_p = self.implicit(calls.query).log_softmax(-1)  # [n, 2]
        codes = calls.rows.new_tensor([number_code(value) for value in IMPLICIT_NUMBERS])
        return Outcomes(log_p, codes.expand_as(log_p))

    def time_diff(self, calls: Calls, later: Tensor, earlier: Tensor) -> Outcomes:
        return symbolic.year_difference(*self._values(calls, "dates", later, earlier))

    def time_diff_single(self, calls: Calls, attention: Tensor) -> Outcomes:
        end, start = (self.read(calls, attention, kind) for kind in ("end", "start"))
        return symbolic.year_difference(end, start)

    def count(self, calls: Calls, attention: Tensor) -> Outcomes:
        mean = self.counter(attention, calls.mask)  # [n]
        too_many = mean > 10
        calls.add_loss("overflow", too_many * (mean - 9) ** 2)
        return symbolic.count_outcomes(mean.masked_fill(too_many, 9), self.settings.count_spread)

    def _values(self, calls: Calls, kind: str, *attentions: Tensor) -> list[Outcomes]:
        """The number or date that each attention points at."""
        alignment, columns = self._align(calls, kind)
        return [
            Outcomes(transport(normalised(attention, calls.mask), alignment), columns.codes)
            for attention in attentions
        ]

    def _align(self, calls: Calls, kind: str) -> tuple[Tensor, Columns]:
        """log A [n, T, K] over the numbers, or over the dates for any other kind."""
        scene, batch = calls.scene, calls.scene.batch
        columns = batch.numbers if kind == "numbers" else batch.dates
        bilinear = self.bilinears[kind if kind in self.bilinears else "main"]
        if kind not in scene.passage_parts:
            passages = scene.encoded.passages
            rows = torch.arange(len(passages), device=passages.device)[:, None]
            places = rows * passages.shape[1] + columns.positions
            targets = nn.functional.embedding(places, passages.flatten(0, 1))  # [B, K, H]
            scores = bilinear.passage_part(passages, targets)
            if kind in self.priors:
                scores = scores + self.priors[kind](batch.sentences, columns.positions)
            scene.passage_parts[kind] = scores, targets
        scores, targets = scene.passage_parts[kind]
        columns = Columns(*(part[calls.rows] for part in columns))
        by_query = masked(bilinear.query_part(calls.query, targets, calls.rows), columns.mask)
        alignment = (scores.index_select(0, calls.rows) + by_query[:, None]).log_softmax(-1)
        self._supervise(calls, alignment, calls.mask, columns, True)
        return alignment, columns

    def _supervise(
        self, calls: Calls, alignment: Tensor, mask: Tensor, columns: Columns, spread: bool
    ) -> None:
        if self.training and self.settings.window_weight:
            calls.add_loss("window", window_loss(alignment, mask, columns, spread))


def _overlap(calls: Calls) -> Tensor:
    """How strongly the argument holds each passage word, from 0 to 1: [n, T]."""
    batch = calls.scene.batch
    asked = batch.question_stems[calls.questions][:, :, None]  # [n, Q, 1]
    same = (asked == batch.passage_stems[calls.rows][:, None]) & (asked > NO_STEM)  # [n, Q, T]
    weights = calls.argument / calls.argument.amax(-1, keepdim=True)
    return (weights[:, None] @ same.float()).squeeze(1).clamp(max=1)
