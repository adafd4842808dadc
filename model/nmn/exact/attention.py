"""The two things that weights on a passage can mean. A network passes one of them between steps."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

from torch import Tensor
from torch.nn.functional import logsigmoid

from model.nmn.exact.symbolic import mix
from model.tensors import masked, normalised


@dataclass(frozen=True)
class Attention(ABC):
    log: Tensor  # [n, T] log weights
    mask: Tensor  # [n, T] false at padding

    @classmethod
    @abstractmethod
    def of_scores(cls, scores: Tensor, mask: Tensor) -> Self: ...

    @classmethod
    @abstractmethod
    def of(cls, other: "Attention") -> Self:
        """Either type, as this one."""

    def distribution(self) -> "Distribution":
        """Where one thing, drawn by these weights, lies."""
        return Distribution.of_scores(self.log, self.mask)

    @abstractmethod
    def members(self) -> "Members": ...

    @abstractmethod
    def narrowed(self, log_passes: Tensor) -> Self:
        """What is left when each wordpiece passes a test with the log chance [n, T]."""

    def mixed(self, other: "Attention", log_weights: Tensor) -> Self:
        """This or the other, by their log chances [n, 2]."""
        mixture = mix(self.distribution().log, other.distribution().log, log_weights)
        return type(self)(mixture, self.mask)


class Members(Attention):
    """A set: each wordpiece's own chance of belonging to it. The weights sum to its size."""

    @classmethod
    def of_scores(cls, scores: Tensor, mask: Tensor) -> Self:
        return cls(masked(logsigmoid(scores), mask), mask)

    @classmethod
    def of(cls, other: Attention) -> Self:
        return cls(other.members().log, other.mask)

    def members(self) -> "Members":
        return self

    def mixed(self, other: Attention, log_weights: Tensor) -> Self:
        return type(self)(
            masked(mix(self.log, other.members().log, log_weights), self.mask), self.mask
        )

    def narrowed(self, log_passes: Tensor) -> Self:
        return type(self)(masked(self.log + log_passes, self.mask), self.mask)


class Distribution(Attention):
    """One place, as in the paper. The weights sum to one, less any chance of there being none."""

    @classmethod
    def of_scores(cls, scores: Tensor, mask: Tensor) -> Self:
        return cls(normalised(scores, mask), mask)

    @classmethod
    def of(cls, other: Attention) -> Self:
        return cls((other if isinstance(other, cls) else other.distribution()).log, other.mask)

    def members(self) -> Members:
        """The peak counts as certain."""
        return Members(self.log - self.log.amax(-1, keepdim=True), self.mask)

    def narrowed(self, log_passes: Tensor) -> Self:
        return self.of_scores(self.log + log_passes, self.mask)
