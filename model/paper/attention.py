"""Without `convert_attention`, one type of attention is read as if it were the other."""

from typing import Self

from torch import Tensor

from model.nmn.exact.attention import Attention, Distribution, Members


class _UnconvertedMembers(Members):
    @classmethod
    def of(cls, other: Attention) -> Self:
        return cls(other.log, other.mask)

    def mixed(self, other: Attention, log_weights: Tensor) -> Self:
        return self.of(Attention.mixed(self, other, log_weights))


class _UnconvertedDistribution(Distribution):
    @classmethod
    def of(cls, other: Attention) -> Self:
        return cls(other.log, other.mask)


UNCONVERTED: dict[type[Attention], type[Attention]] = {
    Members: _UnconvertedMembers,
    Distribution: _UnconvertedDistribution,
}
