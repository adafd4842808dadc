"""What training and prediction know of a network, whichever it is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import torch
from torch import Tensor, nn

from model.confidence import Signs, Weights
from model.core.language import Node
from model.core.tables import Answer
from model.core.text import Span
from model.encoding.encoder import Encoder
from model.encoding.features import Featurizer, TextRules
from model.encoding.packing import Item, Packer
from model.settings import Settings


@dataclass(frozen=True)
class Prediction:
    item: Item = field(repr=False)
    answer: tuple[str, ...] = ("",)
    program: Node | None = None  # None where there is no parser, or it was not run
    reason: str = ""  # why there is no answer
    spans: tuple[Span, ...] = ()  # where in the passage a span answer was read
    option: int | None = None  # the step whose argument a comparison answered with
    digits: str = ""  # a computed answer without its scale and unit in words, as DROP has them
    signs: Signs = field(default_factory=dict)  # of whether the answer is right
    confidence: float | None = None  # the F1 to expect, from 0 to 1; None where none was fitted
    steps: tuple[Any, ...] = ()  # if inspected, a `StepOutput` for each node, in post-order


class BaseNetwork(nn.Module, ABC):
    vocabulary: Sequence[str] = ()  # the modules that it can run; a black box has none
    calibration: Weights | None = None  # fitted on validation, and stored with the weights

    def __init__(self, settings: Settings, encoder: Encoder, rules: TextRules) -> None:
        super().__init__()
        self.settings, self.encoder, tokenizer = settings, encoder, encoder.tokenizer
        self.pack = Packer(tokenizer, settings, encoder.max_positions, encoder.reading.layout)
        self.featurize = Featurizer(tokenizer, rules, settings.question_tokens, self.pack.window)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def train(self, mode: bool = True) -> Self:
        """It predicts in fp32. Coarser rounding lets the batch or the processor change answers."""
        self.encoder.precision = self.settings.precision if mode else "fp32"
        return super().train(mode)

    def delicate_parts(self) -> list[nn.Module]:
        """Those that learn at `learning_rate`, and not at `head_learning_rate`."""
        return [self.encoder]

    def lacking(self, program: Node) -> list[str]:
        """The program's modules that it cannot run."""
        return [node.module for node in program.post_order() if node.module not in self.vocabulary]

    def expect(self, items: Iterable[Item]) -> None:
        """Told of what it will read many times, so that it can work ahead."""

    @abstractmethod
    def predict(
        self,
        items: Sequence[Item],
        given: Sequence[Node | None] = (),
        inspected: bool = False,
        typed: bool = False,
        hinted: bool = True,
    ) -> list[Prediction]:
        """Answer by its own programs, or by the `given` ones where there are any.

        With `typed`, a given program's own arguments say where in the question each step looks.
        Unless `hinted`, no step consults the reader.
        """


class BaseExample(Protocol):
    @property
    def item(self) -> Item: ...

    @property
    def answer(self) -> Answer: ...

    def in_epoch(self, epoch: int) -> Self: ...


class BaseObjective(nn.Module, ABC):
    """A module that holds its network, so that DistributedDataParallel can wrap both."""

    network: BaseNetwork

    def pretrain(self, examples: Sequence[Any], quiet: bool) -> dict[str, float]:
        """Teach the parts that need it before the first update, and return their accuracies."""
        return {}

    def expect(self, examples: Iterable[Any]) -> None:
        """Told before the first update of all that will be trained on, so as to work ahead."""

    @abstractmethod
    def totals(self, batch: Sequence[Any]) -> Any:
        """What the terms are averaged over. Processes count the whole batch, and share it."""

    @abstractmethod
    def forward(self, examples: Sequence[Any], totals: Any) -> dict[str, Tensor]:
        """The weighted terms, whose sum is the loss."""
