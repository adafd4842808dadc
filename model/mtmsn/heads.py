"""From the encoder's last four layers, M0 to M3, to a distribution for each type of answer."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor, nn

from model.encoding.packing import Columns
from model.mtmsn.derivations import COUNTS, FACTORS, MAX_SPANS, ZERO
from model.tensors import masked, normalised

LAYERS = 4
SPAN, ARITHMETIC, COUNT, NEGATION = KINDS = range(4)
BEAM = 3
BEAM_TERMS = 4


class Reading(NamedTuple):
    """Questions, each followed by its passage."""

    layers: Sequence[Tensor]  # M0 to M3, each [N, L, H]
    summaries: Tensor  # [N, H] M3's [CLS]
    in_question: Tensor  # [N, L]
    in_passage: Tensor  # [N, L]
    numbers: Columns  # [N, K], with positions in L


class Scores(NamedTuple):
    """Log-probabilities, then what reranking reads."""

    kinds: Tensor  # [N, KINDS]
    span_counts: Tensor  # [N, MAX_SPANS]
    starts: Tensor  # [N, L]
    ends: Tensor  # [N, L]
    signs: Tensor  # [N, K, 3]; padding is certain to be ZERO
    negated: Tensor  # [N, K, 2]; padding is certain not to be
    counts: Tensor  # [N, COUNTS]
    context: Tensor  # [N, 3H]
    number_vectors: Tensor  # [N, K, 2H]


def feed_forward(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, width), nn.GELU(), nn.LayerNorm(width), nn.Linear(width, outputs)
    )


class Pool(nn.Module):
    """An attention-weighted mean of vectors [..., n, H] over a mask [..., n]."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        weights = normalised(self.score(vectors)[..., 0], mask).exp()
        return (weights[..., None, :] @ vectors)[..., 0, :]


class Heads(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.summary = nn.Sequential(nn.Linear(width, width), nn.Tanh())
        self.pool_passage = Pool(width)
        self.pool_question = nn.ModuleList(Pool(width) for _ in range(3))
        self.kind = feed_forward(3 * width, width, len(KINDS))
        self.span_count = feed_forward(3 * width, width, MAX_SPANS)
        self.start, self.end = (nn.Linear(4 * width, 1, bias=False) for _ in range(2))
        self.sign = feed_forward(5 * width, width, len(FACTORS))
        self.negation = feed_forward(5 * width, width, 2)
        self.pool_numbers = Pool(2 * width)
        self.count = feed_forward(5 * width, width, COUNTS)
        self.sign_vectors = nn.Embedding(len(FACTORS), 2 * width)
        self.pool_terms = Pool(2 * width)
        self.expression = feed_forward(5 * width, width, 1)

    def forward(self, reading: Reading) -> Scores:
        (m0, m1, m2, m3), numbers = reading.layers, reading.numbers
        g0, g1, g2 = (
            pool(layer, reading.in_question)
            for pool, layer in zip(self.pool_question, (m0, m1, m2), strict=True)
        )
        passage = self.pool_passage(m2, reading.in_passage)
        context = torch.cat([passage, g2, self.summary(reading.summaries)], -1)

        def edges(linear: nn.Linear, lower: Tensor, g: Tensor) -> Tensor:
            """`linear` of [M2; lower; g2 * M2; g * lower], without building that."""
            a, b, c, d = linear.weight[0].chunk(4)
            logits = m2 @ (a + c * g2)[..., None] + lower @ (b + d * g)[..., None]  # [N, L, 1]
            return normalised(logits[..., 0], reading.in_question | reading.in_passage)

        places = numbers.positions[..., None].expand(-1, -1, m2.shape[-1])
        vectors = torch.cat([m2.gather(1, places), m3.gather(1, places)], -1)
        each = torch.cat([vectors, context[:, None].expand(-1, vectors.shape[1], -1)], -1)
        counted = torch.cat([self.pool_numbers(vectors, numbers.mask), context], -1)
        return Scores(
            self.kind(context).log_softmax(-1),
            self.span_count(context).log_softmax(-1),
            edges(self.start, m0, g0),
            edges(self.end, m1, g1),
            _first_at_padding(self.sign(each), numbers.mask),
            _first_at_padding(self.negation(each), numbers.mask),
            self.count(counted).log_softmax(-1),
            context,
            vectors,
        )

    def rerank(self, scores: Scores, candidates: Tensor) -> Tensor:
        """Logits [N, C] of expressions, given as every number's sign [N, C, K]."""
        terms = scores.number_vectors[:, None] + self.sign_vectors(candidates)  # [N, C, K, 2H]
        context = scores.context[:, None].expand(-1, candidates.shape[1], -1)
        pooled = self.pool_terms(terms, candidates != ZERO)
        return self.expression(torch.cat([pooled, context], -1))[..., 0]


def _first_at_padding(logits: Tensor, mask: Tensor) -> Tensor:
    first = torch.arange(logits.shape[-1], device=logits.device) == 0
    return normalised(logits, mask[..., None] | first)


def sign_beam(signs: Tensor) -> tuple[Tensor, Tensor]:
    """The likeliest expressions of one to BEAM_TERMS numbers: signs [N, C, K], log p [N, C].

    The search is exact. An expression using a number beyond the BEAM_TERMS + BEAM - 1 keenest has
    BEAM unused ones to swap it for, each at least as likely; so only those are enumerated.
    """
    gains = signs - signs[..., :1]  # [N, K, 3] against leaving the number out
    width = min(BEAM_TERMS + BEAM - 1, signs.shape[1])
    keenest = gains[..., 1:].amax(-1).topk(width).indices  # [N, width]
    choices = torch.tensor(
        [
            choice
            for choice in product(range(len(FACTORS)), repeat=width)
            if 0 < width - choice.count(ZERO) <= BEAM_TERMS
        ],
        device=signs.device,
    )  # [choices, width]
    kept = gains.gather(1, keenest[..., None].expand(-1, -1, len(FACTORS)))  # [N, width, 3]
    totals = kept[:, torch.arange(width, device=signs.device), choices].sum(-1)  # [N, choices]
    best, chosen = totals.topk(min(BEAM, len(choices)))
    candidates = chosen.new_zeros(*chosen.shape, signs.shape[1])
    candidates.scatter_(2, keenest[:, None].expand(-1, chosen.shape[1], -1), choices[chosen])
    return candidates, best + signs[..., ZERO].sum(-1, keepdim=True)


def evaluate(candidates: Tensor, codes: Tensor) -> Tensor:
    """The values [N, C] of expressions [N, C, K] over numbers [N, K]."""
    return (candidates.new_tensor(FACTORS)[candidates] * codes[:, None]).sum(-1)


def negation_scores(scores: Scores, mask: Tensor) -> Tensor:
    """The log-probability that a number is negated and no other is: [N, K]."""
    kept, negated = scores.negated.unbind(-1)
    return masked(negated - kept + kept.sum(-1, keepdim=True), mask)
