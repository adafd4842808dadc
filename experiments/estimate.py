"""How long the paper's recipe would take on this machine's CPU."""

import timeit

import torch

from experiments.published import PAPER_SET_QUESTIONS
from model.settings import PRESETS

BERT_BASE_WEIGHTS = 85e6  # without the embeddings, which are only looked up
OPERATIONS_PER_WEIGHT = 6  # for each wordpiece: two forward and four backward
WORDPIECES = 300  # about a DROP passage with its question
READINGS = 3  # of each question: one without pairs, and about two with them


def operations_per_second() -> float:
    """Of BERT's largest matrix product, which no training exceeds."""
    text, layer = torch.ones(WORDPIECES, 768), torch.ones(768, 3072)
    seconds = min(timeit.repeat(lambda: text @ layer, number=1, repeat=10))
    return 2 * WORDPIECES * layer.numel() / seconds


def paper_training_days(speed: float) -> float:
    """Both runs of `make paper`, to their last epoch, at so many operations a second."""
    readings = PAPER_SET_QUESTIONS[0] * PRESETS["paper"].epochs * READINGS
    return readings * WORDPIECES * OPERATIONS_PER_WEIGHT * BERT_BASE_WEIGHTS / speed / 86_400
