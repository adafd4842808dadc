"""Teaching the paper's two GRUs to read attention, on made-up attention."""

import random
from collections import defaultdict, deque
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm

from model.nmn.modules.readouts import Tagged
from model.tensors import FLOOR, normalised

BATCH = 16
AVERAGING = 0.9999
SAMPLES_PER_SPAN_COUNT = 4000
# Stop once this share of the last hundred batches' samples were right.
GOOD_ENOUGH = 0.99

Lesson = Callable[[], tuple[Tensor, float]]  # one batch's loss and accuracy


def teach_counting(reader: nn.Module, steps: int, quiet: bool) -> float | None:
    rng, device = random.Random(0), next(reader.parameters()).device

    def lesson() -> tuple[Tensor, float]:
        length = rng.randint(100, 600)
        counts = [rng.randint(0, 7) for _ in range(BATCH)]
        inside, mask = _marks([(length, _disjoint_spans(count, length, rng)) for count in counts])
        mean = reader(*_noisy(inside, mask, device)).sigmoid().sum(-1)
        error = mean - mean.new_tensor(counts)
        return error.square().mean(), (error.abs() < 0.5).float().mean().item()

    return _fit(reader, lesson, steps, "count", quiet) if steps else None


def teach_tagging(
    reader: nn.Module, answers: Sequence[Tagged], epochs: int, most_steps: int, quiet: bool
) -> float | None:
    rng, device = random.Random(0), next(reader.parameters()).device
    by_span_count = defaultdict(list)
    for length, strings in answers:
        by_span_count[len(strings)].append((length, strings))
    samples = [one for group in by_span_count.values() for one in group[:SAMPLES_PER_SPAN_COUNT]]

    def lesson() -> tuple[Tensor, float]:
        inside, mask = _marks(
            [
                (length, [place for places in strings for place in _some(places, rng)])
                for length, strings in rng.choices(samples, k=BATCH)
            ]
        )
        heights = inside * torch.normal(1.0, 0.2, inside.shape).abs()
        logits, inside = reader(*_noisy(heights, mask, device)), inside.to(device)
        loss = binary_cross_entropy_with_logits(logits, inside, reduction="sum") / BATCH
        return loss, ((logits > 0) == inside.bool()).all(-1).float().mean().item()

    steps = min(epochs * -(-len(samples) // BATCH), most_steps)
    return _fit(reader, lesson, steps, "spans", quiet) if steps else None


def _fit(reader: nn.Module, lesson: Lesson, steps: int, name: str, quiet: bool) -> float:
    weights = list(reader.train().parameters())
    optimizer = torch.optim.Adam(weights, 1e-3, betas=(0.8, 0.999))
    averages = [weight.detach().clone() for weight in weights]
    recent: deque[float] = deque(maxlen=100)
    for step in (bar := tqdm(range(steps), f"Pre-training {name}", disable=quiet, mininterval=1)):
        loss, accuracy = lesson()
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 5.0)
        optimizer.step()
        optimizer.zero_grad()
        decay = min(AVERAGING, (1 + step) / (10 + step))  # or the random start would linger
        for average, weight in zip(averages, weights, strict=True):
            average.lerp_(weight.detach(), 1 - decay)
        recent.append(accuracy)
        bar.set_postfix(accuracy=f"{sum(recent) / len(recent):.3f}", refresh=False)
        if sum(recent) >= GOOD_ENOUGH * 100:
            break
    for average, weight in zip(averages, weights, strict=True):
        weight.detach().copy_(average)
    return round(sum(recent) / len(recent), 4)


def _disjoint_spans(count: int, length: int, rng: random.Random) -> list[range]:
    """Spans of 5 to 15 positions, with a gap after each."""
    longest = min(15, length // max(count, 1) - 1)
    sizes = [rng.randint(5, longest) for _ in range(count)]
    gaps = sorted(rng.sample(range(length - sum(sizes)), count))
    starts = [gap + sum(sizes[:at]) for at, gap in enumerate(gaps)]
    return [range(start, start + size) for start, size in zip(starts, sizes, strict=True)]


def _some(places: list[range], rng: random.Random) -> list[range]:
    return [place for place in places if rng.random() < 0.5] or [rng.choice(places)]


def _marks(samples: list[tuple[int, list[range]]]) -> tuple[Tensor, Tensor]:
    """Ones on each sample's spans, and the mask of its length: both [BATCH, T]."""
    lengths = torch.tensor([length for length, _ in samples])
    mask = torch.arange(int(lengths.max())) < lengths[:, None]
    inside = torch.zeros(mask.shape)
    for row, (_, spans) in enumerate(samples):
        inside[row, [position for span in spans for position in span]] = 1
    return inside, mask


def _noisy(heights: Tensor, mask: Tensor, device: torch.device) -> tuple[Tensor, Tensor]:
    weights = heights + torch.normal(0.0, 0.1, heights.shape).abs() + FLOOR
    return normalised(weights.log(), mask).to(device), mask.to(device)
