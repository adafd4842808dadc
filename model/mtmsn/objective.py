"""The baseline's objective: the marginal likelihood of an answer, and the reranker's loss."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from model.base import BaseExample, BaseObjective
from model.mtmsn.derivations import FACTORS, MAX_TERMS, ZERO, Derivations, derive
from model.mtmsn.heads import Heads, Reading, Scores, evaluate, negation_scores, sign_beam
from model.mtmsn.network import MTMSN
from model.tensors import NEVER, masked, normalised, padded

_NONE = -1  # pads lists of derivations


class _Totals(NamedTuple):
    questions: int


class BaselineObjective(BaseObjective):
    network: MTMSN

    def __init__(self, network: MTMSN) -> None:
        super().__init__()
        self.network, self._derive = network, cache(derive)

    def totals(self, batch: Sequence[BaseExample]) -> _Totals:
        return _Totals(len(batch))

    def forward(self, examples: Sequence[BaseExample], totals: _Totals) -> dict[str, Tensor]:
        """An answer that no head can give adds nothing."""
        items = [example.item for example in examples]
        golds = [self._derive(example.item, example.answer) for example in examples]
        reading = self.network.encode(items)
        scores = self.network.heads(reading)
        terms = _terms(golds, self.network.device)
        passage_start = max(len(item.question) for item in items)
        log_p = {
            "answer": answer_likelihood(scores, reading, golds, terms, passage_start),
            "rerank": _rerank_likelihood(self.network.heads, scores, reading, golds, terms),
        }
        return {
            name: -(values * (values > NEVER / 2)).sum() / totals.questions
            for name, values in log_p.items()
        }


def answer_likelihood(
    scores: Scores,
    reading: Reading,
    golds: Sequence[Derivations],
    terms: Tensor,
    passage_start: int,
) -> Tensor:
    """The log of the summed probability of each answer's derivations: [N]."""
    counts = [[] if gold.count is None else [gold.count] for gold in golds]
    negations = negation_scores(scores, reading.numbers.mask)
    by_kind = [
        _span_likelihood(scores, golds, passage_start),
        _expression_scores(scores.signs, terms).logsumexp(-1),
        _picked(scores.counts, counts).logsumexp(-1),
        _picked(negations, [gold.negations for gold in golds]).logsumexp(-1),
    ]
    return (scores.kinds + torch.stack(by_kind, -1)).logsumexp(-1)


def _span_likelihood(scores: Scores, golds: Sequence[Derivations], passage_start: int) -> Tensor:
    """A derivation takes the number of spans, and one occurrence of each string: [N].

    Were one occurrence of any string enough, the model would learn to find only the easiest.
    """
    log_p = _picked(scores.span_counts, [[g.span_count - 1] if g.spans else [] for g in golds])
    strings = [(row, places) for row, gold in enumerate(golds) for places in gold.spans]
    if not strings:
        return log_p[:, 0]
    rows = torch.tensor([row for row, _ in strings], device=log_p.device)

    def edges(scored: Tensor, edge: int) -> Tensor:
        positions = [
            [span[edge] for span in places.in_question]
            + [passage_start + span[edge] for span in places.in_passage]
            for _, places in strings
        ]
        return _picked(scored.index_select(0, rows), positions)  # [strings, D]

    each = (edges(scores.starts, 0) + edges(scores.ends, -1)).logsumexp(-1)
    return log_p[:, 0].index_add(0, rows, each)


def _picked(log_p: Tensor, choices: Sequence[Sequence[int]]) -> Tensor:
    """Each row's chosen entries, padded with impossible ones: [rows, D]."""
    index = padded([row or [_NONE] for row in choices], log_p.device, _NONE)
    return masked(log_p.gather(1, index.clamp(min=0)), index != _NONE)


def _terms(golds: Sequence[Derivations], device: torch.device) -> Tensor:
    """Expressions [N, D, MAX_TERMS], as indices into the flattened signs [K, 3].

    They are padded with 0, which leaves the first number out and so changes nothing.
    """
    rows = [
        [
            index
            for expression in gold.expressions or [()]
            for index in [at * len(FACTORS) + sign for at, sign in expression]
            + [0] * (MAX_TERMS - len(expression))
        ]
        for gold in golds
    ]
    return padded(rows, device).unflatten(1, (-1, MAX_TERMS))


def _expression_scores(signs: Tensor, terms: Tensor) -> Tensor:
    """The log-probability of each expression, with every other number left out: [N, D]."""
    gains = (signs - signs[..., :1]).flatten(1).gather(1, terms.flatten(1)).view_as(terms)
    return masked(gains.sum(-1) + signs[..., ZERO].sum(-1, keepdim=True), terms.any(-1))


def _rerank_likelihood(
    heads: Heads, scores: Scores, reading: Reading, golds: Sequence[Derivations], terms: Tensor
) -> Tensor:
    """Of the beam's right expressions: [N]. Where it has none, its last gives way to one."""
    signs, codes = scores.signs.detach(), reading.numbers.codes
    candidates, log_p = sign_beam(signs)
    wanted = codes.new_tensor([gold.code or 0 for gold in golds])[:, None]
    possible = log_p > NEVER / 2
    missed = ~((evaluate(candidates, codes) == wanted) & possible).any(-1, keepdim=True)

    likeliest = _expression_scores(signs, terms).argmax(-1)
    chosen = terms[torch.arange(len(terms), device=terms.device), likeliest]  # [N, MAX_TERMS]
    gold = torch.zeros_like(codes).scatter_add(1, chosen // len(FACTORS), chosen % len(FACTORS))
    candidates[:, -1] = torch.where(missed, gold, candidates[:, -1])
    possible[:, -1:] |= missed

    right = (evaluate(candidates, codes) == wanted) & possible & chosen.any(-1, keepdim=True)
    return masked(normalised(heads.rerank(scores, candidates), possible), right).logsumexp(-1)
