"""What makes the published network cheat, at a size that a CPU trains in minutes.

BERT lets the paper's `find` see the whole question and compare the passage's numbers. Here a small
transformer does that, over the numbers alone. Nothing tells it which number is the largest.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, layer_norm, pad

from model.encoding.features import NO_STEM
from model.encoding.packing import Batch, Columns
from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes, count_by_ratio
from model.nmn.modules.alignment import offsets
from model.nmn.modules.calls import Calls
from model.nmn.modules.readouts import Counter

BEFORE, AFTER = 8, 5  # wordpieces that a number is read with
STEM_BUCKETS, STEM_SIZE = 2048, 16
MATCHES = 9  # as `_matches` gives
ELSEWHERE = -30.0  # the score of a wordpiece that is no number


class NumberFind(nn.Module):
    """Scores each number [n, T], after reading all of them together with the question."""

    def __init__(self, width: int, size: int, whole_question: bool) -> None:
        super().__init__()
        self.whole_question = whole_question
        self.stems = nn.Embedding(STEM_BUCKETS, STEM_SIZE)
        self.state, self.next = nn.Linear(3 * width, size), nn.Linear(AFTER * STEM_SIZE, size)
        self.value, self.match = nn.Linear(2, size), nn.Linear(MATCHES, size)
        self.word = nn.Linear(STEM_SIZE, size)
        layer = nn.TransformerEncoderLayer(
            size, 4, 2 * size, 0.0, batch_first=True, norm_first=True
        )
        self.layers = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.score = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, 1))

    def forward(self, calls: Calls) -> Tensor:
        batch = calls.scene.batch
        positions, _, real = (column[calls.rows] for column in batch.numbers)  # [n, K]
        stems, read = batch.question_stems[calls.questions], batch.question_mask[calls.questions]
        if not self.whole_question:
            read = calls.argument >= 0.3 * calls.argument.amax(-1, keepdim=True)
        numbers = self._numbers(batch, calls.scene.encoded.passages)[calls.rows]
        numbers = numbers + 3 * self.match(_matches(calls, stems * read, positions))
        states = torch.cat([numbers, self.word(self.stems(stems % STEM_BUCKETS))], 1)
        states = self.layers(states, src_key_padding_mask=~torch.cat([real, read], 1))
        scores = 2 * self.score(states[:, : real.shape[1]])[..., 0] - 1
        nowhere = torch.full_like(calls.mask, ELSEWHERE, dtype=scores.dtype)
        return nowhere.scatter_reduce(1, positions, scores.masked_fill(~real, ELSEWHERE), "amax")

    def _numbers(self, batch: Batch, passages: Tensor) -> Tensor:
        """What a number brings, whatever the question: [B, K, size]."""
        positions, codes, _ = batch.numbers
        rows = torch.arange(len(positions), device=positions.device)[:, None, None]
        around = positions[..., None] + torch.arange(BEFORE + 1 + AFTER, device=rows.device)
        vectors = pad(passages * batch.passage_mask[..., None], (0, 0, BEFORE, AFTER))
        near = embedding(rows * vectors.shape[1] + around, vectors.flatten(0, 1))  # [B, K, 14, H]
        state = torch.cat([part.mean(2) for part in near.split([BEFORE, 1, AFTER], 2)], -1)
        following = pad(batch.passage_stems.clamp(min=0), (0, AFTER))[
            rows, around[..., 1 : 1 + AFTER]
        ]
        size = (codes / batch.units[:, None]).clamp(0, 100)
        return (
            0.2 * self.state(layer_norm(state, state.shape[-1:]))
            + self.next(self.stems(following % STEM_BUCKETS).flatten(2))
            + 2 * self.value(torch.stack([size / 25 - 1, size.log1p() - 3], -1))
        )


def _matches(calls: Calls, stems: Tensor, positions: Tensor) -> Tensor:
    """Whether the question's names, and its other words, stand near each number: [n, K, MATCHES].

    Near is since the last number, up to the next, within AFTER, or in the sentence. The last
    feature says whether the passage has any of its names.
    """
    batch = calls.scene.batch
    own, shapes = batch.passage_stems[calls.rows], batch.word_shapes[calls.rows]  # [n, T]
    shared = (own[..., None] == stems[:, None]).any(-1) & (own > NO_STEM)
    capital = (shapes >= 2) & (shapes < 6)
    hits = torch.stack([shared & capital, shared & ~capital], -1).float()  # [n, T, 2]
    sentences = batch.sentences[calls.rows].clamp(min=0)
    real = batch.numbers.mask[calls.rows].to(hits)
    stretches = torch.zeros_like(hits[..., 0]).scatter_add(1, positions, real).cumsum(1).long()
    offset = offsets(positions, own.shape[1])  # [n, T, K]
    gap = stretches[..., None] - stretches.gather(1, positions)[:, None]
    together = sentences[..., None] == sentences.gather(1, positions)[:, None]
    scopes = (
        together & (gap == -1),
        together & (gap == 0),
        (offset < 0) & (offset >= -AFTER),
        together,
    )
    found = [(scope.mT.float() @ hits).clamp(max=2) / 2 for scope in scopes]
    return torch.cat([*found, hits[..., :1].amax(1, keepdim=True).expand_as(found[0][..., :1])], -1)


class OwnNumber(nn.Module):
    """An alignment's prior: a number's wordpiece aligns with that number."""

    def __init__(self, width: int, kind: str) -> None:
        super().__init__()

    def forward(self, passages: Tensor, sentences: Tensor, columns: Columns) -> Tensor:
        return 20.0 * (offsets(columns.positions, sentences.shape[1]) == 0)


class ShapeCounter(Counter):
    """Counts by a distribution's shape, as the paper's GRU does: k equal peaks give k."""

    def size(self, calls: Calls, attention: Attention) -> Tensor:
        log_p = attention.distribution().log
        return (-(log_p.exp() * log_p).sum(-1)).exp()


def count_from_one(mean: Tensor, spread: float, largest: int) -> Outcomes:
    """A distribution has a peak somewhere, so the answer 0 must not bend it."""
    log_p, counts = count_by_ratio(mean, spread, largest)
    return Outcomes(log_p[:, 1:].log_softmax(-1), counts[:, 1:])
