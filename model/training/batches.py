"""The order of an epoch, which depends on the seed alone and not on the pairs."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from model.base import BaseExample
from model.settings import Settings

Example = TypeVar("Example", bound=BaseExample)
T = TypeVar("T")


def epoch_batches(
    examples: Sequence[Example], settings: Settings, epoch: int
) -> list[list[Example]]:
    """With shared encoding, a passage's questions stay together so that it is read once."""
    rng, size = random.Random(f"{settings.seed} {epoch}"), settings.batch_questions
    # A batch of one passage's questions makes a noisy update, so a long list is dealt in parts.
    part = max(int(size * settings.passage_share), 1) if settings.encoding == "shared" else 1
    by_passage = defaultdict(list)
    for example in rng.sample(examples, len(examples)):
        by_passage[example.item.passage].append(example.in_epoch(epoch))
    parts = [
        group[at : at + part] for group in by_passage.values() for at in range(0, len(group), part)
    ]
    ordered = [example for group in rng.sample(parts, len(parts)) for example in group]
    return [ordered[at : at + size] for at in range(0, len(ordered), size)]


def divide(items: Sequence[T], parts: int) -> list[Sequence[T]]:
    """Stretches of like size. Neighbours, which share a passage, stay together."""
    return [items[at * len(items) // parts : (at + 1) * len(items) // parts] for at in range(parts)]
