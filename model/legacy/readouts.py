"""Earlier releases let any network take any readout."""

from typing import Any, Self

from torch import Tensor

from model.nmn.exact.attention import Attention, Distribution, Members
from model.nmn.exact.symbolic import count_by_ratio
from model.nmn.modules.ranks import extreme_member
from model.nmn.modules.readouts import Counter, PeakTagger, Tagger
from model.paper.modules import Unnormalised, extreme_draw
from model.paper.readouts import GruCounter, GruTagger, count_by_floored_bell
from model.paper.small import ShapeCounter, count_from_one
from model.settings import Settings


class _UnconvertedMembers(Members):
    """Reads a distribution as if it were a set."""

    @classmethod
    def of(cls, other: Attention) -> Self:
        return cls(other.log, other.mask)

    def mixed(self, other: Attention, log_weights: Tensor) -> Self:
        return self.of(Attention.mixed(self, other, log_weights))


def readout(settings: Settings, tagger: type[Tagger]) -> dict[str, Any]:
    """The type of attention, with the parts that read it. `tagger` is the one for sets."""
    spread, largest = settings.count_spread, settings.largest_count
    parts: dict[str, Any]
    if settings.readout == "direct":
        parts = {
            "attention": Members,
            "extreme": extreme_member if settings.read_members else extreme_draw,
            "counter": Counter(count_by_ratio, spread, largest),
            "tagger": tagger(),
        }
    elif settings.readout == "shape":
        parts = {
            "attention": Distribution,
            "extreme": extreme_draw,
            "counter": ShapeCounter(count_from_one, spread, largest),
            "tagger": PeakTagger(),
        }
    else:
        parts = {
            "attention": Distribution,
            "extreme": extreme_draw,
            "counter": GruCounter(
                count_by_floored_bell, spread, largest, settings.count_pretraining_steps
            ),
            "tagger": GruTagger(settings.span_pretraining_epochs),
        }
    if not settings.convert_attention:
        parts["attention"] = _UnconvertedMembers if settings.readout == "direct" else Unnormalised
    return parts | {"distinct_operands": settings.distinct_operands}
