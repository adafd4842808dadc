"""Running a model over inputs of very different lengths."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Input = TypeVar("Input")
Output = TypeVar("Output")

BATCH_SIZE = 32


def in_batches(
    run: Callable[[list[Input]], list[Output]],
    inputs: Sequence[Input],
    length: Callable[[Input], int],
) -> list[Output]:
    """The outputs in the inputs' order, from batches of like length that waste little padding."""
    order = sorted(range(len(inputs)), key=lambda at: length(inputs[at]))
    outputs: dict[int, Output] = {}
    for start in range(0, len(order), BATCH_SIZE):
        batch = order[start : start + BATCH_SIZE]
        outputs.update(zip(batch, run([inputs[at] for at in batch]), strict=True))
    return [outputs[at] for at in range(len(inputs))]
