"""What training and prediction know of a network, whichever it is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

import torch
from torch import Tensor, nn

from model.core.language import Node
from model.encoding.encoder import Encoder
from model.encoding.features import Featurizer
from model.encoding.packing import Item, Packer
from model.settings import Settings


@dataclass(frozen=True)
class Prediction:
    answer: tuple[str, ...]
    program: Node | None  # None where the parser did not finish
    reason: str = ""  # why there is no answer


class BaseNetwork(nn.Module, ABC):
    def __init__(
        self, settings: Settings, saved_encoder: Path | None, hinted: bool = False
    ) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = encoder = Encoder(settings, saved_encoder, hinted)
        self.pack = Packer(
            encoder.tokenizer, settings, encoder.max_positions, encoder.reading.layout
        )
        self.featurize = Featurizer(encoder.tokenizer, settings, self.pack.window)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @abstractmethod
    def predict(
        self, items: Sequence[Item], given: Sequence[Node | None] | None = None
    ) -> list[Prediction]: ...


class BaseExample(Protocol):
    @property
    def item(self) -> Item: ...

    def in_epoch(self, epoch: int) -> Self: ...


class BaseObjective(nn.Module, ABC):
    """A module that holds its network, so that DistributedDataParallel can wrap both."""

    def expect(self, examples: Iterable[Any]) -> None:
        """Told before the first update of all that will be trained on, so as to work ahead."""

    @abstractmethod
    def totals(self, batch: Sequence[Any]) -> Any:
        """What the terms are averaged over. Processes count the whole batch, and share it."""

    @abstractmethod
    def forward(self, examples: Sequence[Any], totals: Any) -> dict[str, Tensor]:
        """The weighted terms, whose sum is the loss."""
