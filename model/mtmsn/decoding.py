"""From the heads' scores to answers. The search runs on the device, a batch at a time."""

from collections.abc import Sequence
from decimal import Decimal

import torch
from torch import Tensor
from torch.nn.functional import pad

from model.core.mentions import Quantity
from model.core.mentions.asked import write
from model.core.mentions.changes import find_direction
from model.core.metric import normalize
from model.encoding.features import Pieces
from model.encoding.packing import Item
from model.mtmsn.derivations import WHOLE
from model.mtmsn.heads import SPAN, Heads, Reading, Scores, evaluate, negation_scores, sign_beam
from model.tensors import NEVER, masked, normalised

MAX_SPAN_PIECES = 30
LENGTH_PENALTY = 0.05
SPAN_CANDIDATES = 400


def decode(heads: Heads, reading: Reading, items: Sequence[Item]) -> list[tuple[str, ...]]:
    scores, numbers = heads(reading), reading.numbers
    candidates, log_p = sign_beam(scores.signs)
    reranked = log_p + normalised(heads.rerank(scores, candidates), log_p > NEVER / 2)
    negated = negation_scores(scores, numbers.mask).argmax(-1, keepdim=True)
    units = numbers.codes.new_tensor([item.passage.unit for item in items])
    facts = [
        scores.kinds.argmax(-1),
        # Then one for each kind, in their order.
        scores.span_counts.argmax(-1) + 1,
        evaluate(candidates, numbers.codes).gather(1, reranked.argmax(-1, keepdim=True))[:, 0],
        scores.counts.argmax(-1) * units,
        WHOLE * units - numbers.codes.gather(1, negated)[:, 0],
    ]
    passage_start = max(len(item.question) for item in items)
    spans = _ranked_spans(scores, reading).cpu()
    return [
        _distinct_spans(ranked.tolist(), item, results[SPAN], passage_start)
        if kind == SPAN
        else (_number(results[kind], item),)
        for item, ranked, (kind, *results) in zip(
            items, spans, torch.stack(facts, -1).tolist(), strict=True
        )
    ]


def _number(code: int, item: Item) -> str:
    """In the scale that the question names. Only a change can be negative."""
    value = Decimal(code if find_direction(item.question.text) else abs(code)) / item.passage.unit
    return write(value, [Quantity(0, 0, float(value))], item.question.asked).digits


def _ranked_spans(scores: Scores, reading: Reading) -> Tensor:
    """First and last wordpieces [N, candidates, 2], best first. The best fills spare places."""

    def ahead(values: Tensor) -> Tensor:
        return pad(values, (0, MAX_SPAN_PIECES - 1)).unfold(1, MAX_SPAN_PIECES, 1)  # [N, L, 30]

    text = reading.in_question + 2 * reading.in_passage  # 0 at padding
    lengths = torch.arange(MAX_SPAN_PIECES, device=text.device)
    log_p = scores.starts[..., None] + ahead(scores.ends) - LENGTH_PENALTY * lengths
    log_p = masked(log_p, (ahead(text) == text[..., None]) & (text[..., None] > 0)).flatten(1)
    best, index = log_p.topk(min(SPAN_CANDIDATES, log_p.shape[1]))
    index = torch.where(best > NEVER / 2, index, index[:, :1])
    first = index // MAX_SPAN_PIECES
    return torch.stack([first, first + index % MAX_SPAN_PIECES], -1)


def _distinct_spans(
    ranked: list[list[int]], item: Item, wanted: int, passage_start: int
) -> tuple[str, ...]:
    """Whole words, taken greedily; a span that shares a word with a chosen one is suppressed."""
    chosen: list[str] = []
    taken: set[str] = set()
    for first, last in ranked:
        pieces: Pieces = item.passage if first >= passage_start else item.question
        start = passage_start if first >= passage_start else 0
        text = pieces.text[pieces.words[first - start][0] : pieces.words[last - start][1]]
        if (words := normalize(text).split()) and taken.isdisjoint(words):
            chosen.append(text)
            taken.update(words)
        if len(chosen) == wanted:
            break
    return tuple(chosen) or ("",)
