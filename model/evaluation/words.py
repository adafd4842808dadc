"""From weights on wordpieces to weights on words, which no tokenizer changes."""

from collections import defaultdict

from torch import Tensor

from model.core.text import Span
from model.encoding.features import Pieces

Weights = dict[Span, float]  # by word, in the text's order


def word_mass(log_weights: Tensor, pieces: Pieces) -> Weights:
    """Each word's share of log weights [T]."""
    mass: Weights = defaultdict(float)
    for word, share in zip(pieces.words, log_weights.double().softmax(-1).tolist(), strict=True):
        mass[word] += share
    return dict(mass)


def word_peaks(weights: Tensor, pieces: Pieces) -> Weights:
    """Each word's highest of weights [T]."""
    peaks: Weights = defaultdict(float)
    for word, weight in zip(pieces.words, weights.tolist(), strict=True):
        peaks[word] = max(peaks[word], weight)
    return dict(peaks)
