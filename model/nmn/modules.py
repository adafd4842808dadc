"""The paper's modules. Each runs all its calls in a batch at once.

An attention is [n, T] log weights. With the `gru` readout they sum to one, as in the paper.
With `direct`, they are each wordpiece's chance of belonging to the set, so they keep its size.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from model.encoding.codes import number_code
from model.encoding.features import NO_STEM
from model.encoding.packing import Columns
from model.nmn import sets, symbolic
from model.nmn.alignment import Bilinear, DistancePrior, OrderPrior, dot_by_row, window_loss
from model.nmn.calls import ALIGNING as ALIGNING
from model.nmn.calls import GROUNDED, IMPLEMENTATIONS, WINNER, Calls, implements
from model.nmn.calls import Scene as Scene
from model.nmn.local import LocalFilter, LocalFind, LocalProject
from model.nmn.readouts import GruCounter, GruTagger, OddsTagger, PeakTagger, SumCounter, neighbours
from model.nmn.symbolic import Outcomes, transport
from model.paired import NEVER
from model.settings import Settings
from model.tensors import masked, normalised

OVERLAP_REACH = 8
IMPLICIT_NUMBERS = (0, 100)


class Modules(nn.Module):
    def __init__(self, width: int, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.memberships = settings.readout == "direct"
        self.reads_members = self.memberships and settings.read_members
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
        direct_tagger = OddsTagger if settings.local_size else PeakTagger
        self.tagger = direct_tagger() if self.memberships else GruTagger(layers=3, dropout=0.2)
        if self.memberships:
            self.find_bias = nn.Parameter(torch.tensor(-7.0))  # a set starts with a few members
        if size := settings.local_size:
            self.local_find = LocalFind(width, size)
            self.local_filter = LocalFilter(width, size)
            self.local_project = LocalProject(width, size)
        self.orders = nn.ModuleDict(
            {
                n: OrderPrior(width)
                for n in ("numbers", "dates", "start", "end")
                if settings.order_prior
            }
        )

    def implementation(self, module: str) -> Callable[..., Any]:
        return partial(IMPLEMENTATIONS[module], self)

    @implements("find")
    def find(self, calls: Calls) -> Tensor:
        query = self.find_query(calls.query) * self.settings.score_scale
        scores = dot_by_row(query, calls.scene.encoded.passages, calls.rows)  # [n, T]
        if self.settings.word_overlap:
            around = neighbours(_overlap(calls)[..., None], OVERLAP_REACH)  # [n, T, 2 * reach + 1]
            scores = scores + around @ self.overlap_kernel
        if self.settings.local_size:
            scores = scores + self.local_find(calls)
        return self._attention(scores + self.find_bias if self.memberships else scores, calls)

    @implements("filter")
    def filter(self, calls: Calls, attention: Tensor) -> Tensor:
        gate = self.local_filter(calls) if self.settings.local_size else self._gate(calls)
        kept = attention + logsigmoid(gate)
        return masked(kept, calls.mask) if self.memberships else normalised(kept, calls.mask)

    def _gate(self, calls: Calls) -> Tensor:
        # w . [q; s; q * s] is linear in s, the sum of a sentence's first and last vectors.
        on_query, on_sentence, on_product = self.gate.weight.view(3, -1)
        direction = on_sentence + on_product * calls.query
        scores = dot_by_row(direction, calls.scene.encoded.passages, calls.rows)  # [n, T]
        sentences = calls.scene.batch.sentences[calls.rows].masked_fill(~calls.mask, 2**31)
        first = torch.searchsorted(sentences, sentences)
        last = torch.searchsorted(sentences, sentences, right=True) - 1
        offset = calls.query @ on_query + self.gate.bias  # [n]
        return scores.gather(1, first) + scores.gather(1, last) + offset[:, None]

    @implements("project", aligns=True)
    def project(self, calls: Calls, attention: Tensor) -> Tensor:
        if self.settings.local_size:
            return self._attention(self.local_project(calls, attention), calls)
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

    @implements("find-max-num", aligns=True, largest=True)
    @implements("find-min-num", aligns=True, largest=False)
    def extreme(self, calls: Calls, attention: Tensor, largest: bool) -> Tensor:
        alignment, _ = self.align(calls, "numbers", attention)
        if not self.reads_members:
            return symbolic.extreme(normalised(attention, calls.mask), alignment, largest)
        winners = masked(sets.extreme(attention, alignment, largest), calls.mask)
        # The next step takes for granted that there is a winner, so the chance of one is kept here.
        calls.add_loss("no winner", -winners.logsumexp(-1))
        return winners

    @implements("num-compare-lt", aligns=True, kind="numbers", smaller=True)
    @implements("num-compare-gt", aligns=True, kind="numbers", smaller=False)
    @implements("date-compare-lt", aligns=True, kind="dates", smaller=True)
    @implements("date-compare-gt", aligns=True, kind="dates", smaller=False)
    def compare(
        self, calls: Calls, first: Tensor, second: Tensor, kind: str, smaller: bool
    ) -> Tensor:
        x, y = self.values(calls, kind, first, second)
        return self.choose(calls, first, second, x, y, smaller)

    @implements("find-num", aligns=True, kind="numbers")
    @implements("find-date", aligns=True, kind="dates")
    def read(self, calls: Calls, attention: Tensor, kind: str) -> Outcomes:
        return self.values(calls, kind, attention)[0]

    @implements("implicit-num")
    def implicit_number(self, calls: Calls) -> Outcomes:
        log_p = self.implicit(calls.query).log_softmax(-1)  # [n, 2]
        codes = calls.rows.new_tensor([number_code(value) for value in IMPLICIT_NUMBERS])
        return Outcomes(log_p, codes.expand_as(log_p))

    @implements("time-diff", aligns=True)
    def time_diff(self, calls: Calls, later: Tensor, earlier: Tensor) -> Outcomes:
        return symbolic.year_difference(*self.values(calls, "dates", later, earlier))

    @implements("time-diff-single", aligns=True)
    def time_diff_single(self, calls: Calls, attention: Tensor) -> Outcomes:
        end, start = (self.read(calls, attention, kind) for kind in ("end", "start"))
        return symbolic.year_difference(end, start)

    @implements("num-add", sign=1)
    @implements("num-diff", sign=-1)
    def arithmetic(self, calls: Calls, x: Outcomes, y: Outcomes, sign: int) -> Outcomes:
        return symbolic.combine(x, y, sign)

    @implements("count")
    def count(self, calls: Calls, attention: Tensor) -> Outcomes:
        mean = self.counter(attention, calls.mask)  # [n]
        too_many = mean > 10
        calls.add_loss("overflow", too_many * (mean - 9) ** 2)
        by_ratio = self.settings.count_shape == "ratio"
        outcomes = symbolic.count_by_ratio if by_ratio else symbolic.count_outcomes
        return outcomes(mean.masked_fill(too_many, 9), self.settings.count_spread)

    @implements("spans")
    def spans(self, calls: Calls, attention: Tensor) -> Tensor:
        return self.tagger(attention, calls.mask)

    def members(self, attention: Tensor) -> Tensor:
        """Each wordpiece's log chance of being in the set. A softmax's peak counts as certain."""
        return attention if self.memberships else attention - attention.amax(-1, keepdim=True)

    def choose(
        self, calls: Calls, first: Tensor, second: Tensor, x: Outcomes, y: Outcomes, smaller: bool
    ) -> Tensor:
        winners = symbolic.winners(x, y, smaller)
        calls.note(WINNER, winners)
        return symbolic.mix(normalised(first, calls.mask), normalised(second, calls.mask), winners)

    def values(self, calls: Calls, kind: str, *attentions: Tensor) -> list[Outcomes]:
        """The number or date that each attention points at."""
        alignment, columns = self.align(calls, kind, *attentions)
        return [
            Outcomes(transport(normalised(attention, calls.mask), alignment), columns.codes)
            for attention in attentions
        ]

    def align(self, calls: Calls, kind: str, *attentions: Tensor) -> tuple[Tensor, Columns]:
        """log A [n, T, K] over the numbers, or over the dates for any other kind.

        Where `attentions` land under it is noted for explanations.
        """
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
            if kind in self.orders:
                scores = scores + self.orders[kind](passages, columns)
            scene.passage_parts[kind] = scores, targets
        scores, targets = scene.passage_parts[kind]
        columns = Columns(*(part[calls.rows] for part in columns))
        by_query = masked(bilinear.query_part(calls.query, targets, calls.rows), columns.mask)
        alignment = (scores.index_select(0, calls.rows) + by_query[:, None]).log_softmax(-1)
        self._supervise(calls, alignment, calls.mask, columns, True)
        for attention in attentions if scene.inspected else ():
            mass = masked(transport(normalised(attention, calls.mask), alignment), columns.mask)
            nowhere = torch.full_like(attention, NEVER)
            calls.note(GROUNDED, nowhere.scatter_reduce(1, columns.positions, mass, "amax"))
        return alignment, columns

    def _attention(self, scores: Tensor, calls: Calls) -> Tensor:
        if self.memberships:
            return masked(logsigmoid(scores), calls.mask)
        return normalised(scores, calls.mask)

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
