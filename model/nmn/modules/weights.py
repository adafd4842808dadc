"""The modules' weights, and the variants that the settings choose."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from model.compat.old_attention import UNCONVERTED
from model.core.errors import InputError
from model.core.language import MODULES, Type
from model.encoding.hints import HINTS
from model.nmn.exact.attention import Attention, Distribution, Members
from model.nmn.exact.symbolic import Outcomes, count_by_ratio, count_outcomes
from model.nmn.modules.alignment import Aligner, Bilinear, DistancePrior, OrderPrior
from model.nmn.modules.calls import WINNER, Calls
from model.nmn.modules.filters import SentenceGate
from model.nmn.modules.find import OVERLAP_REACH, HintScorer, by_shared_words, by_vectors, constant
from model.nmn.modules.local import LocalFilter, LocalFind, LocalProject
from model.nmn.modules.project import AlignedProjection, LocalProjection
from model.nmn.modules.ranks import extreme_draw, extreme_member
from model.nmn.modules.readouts import (
    GruCounter,
    GruTagger,
    OddsTagger,
    PeakTagger,
    Several,
    SumCounter,
)
from model.nmn.modules.registry import IMPLEMENTATIONS
from model.settings import ModuleSettings

_VALUES = {Type.ATTENTION: Attention, Type.SPANS: Tensor}
_FALLOFFS = {"numbers": 1.5, "dates": 1.0, "start": 0.5, "end": 0.5, "pieces": 0.5}


@dataclass
class _Variants:
    attention: type[Attention]  # what passes between steps
    find_scorers: list[Callable[[Calls], Tensor]]
    filter_gate: Callable[[Calls], Tensor]
    project: Callable[[Calls, Attention], Attention]
    extreme: Callable[[Calls, Attention, Tensor, bool], Attention]
    count_chances: Callable[[Tensor], Outcomes]
    largest_count: int
    distinct_operands: bool


class Modules(nn.Module):
    """Starts as the paper's modules, and takes on each departure that the settings ask for.

    Stored runs know weights by name and order, and a seed draws them in order: add new ones last.
    """

    def __init__(
        self,
        width: int,
        settings: ModuleSettings,
        names: Iterable[str] = MODULES,
        hinted: bool = False,
    ) -> None:
        super().__init__()
        scale = settings.score_scale
        self.find_query = nn.Linear(width, width, bias=False)
        nn.init.normal_(self.find_query.weight, std=1 / width)
        self.gate = nn.Linear(3 * width, 1)
        self.implicit = nn.Sequential(nn.Linear(width, width), nn.Linear(width, 2, bias=False))
        self.bilinears = nn.ModuleDict(
            {k: Bilinear(width, scale) for k in ("main", "start", "end")}
        )
        self.priors, orders = nn.ModuleDict(), nn.ModuleDict()
        self.aligner = Aligner(self.bilinears, self.priors, orders)
        chances = {"bell": count_outcomes, "ratio": count_by_ratio}[settings.count_shape]
        self.variants = _Variants(
            Distribution,
            [partial(by_vectors, self.find_query, scale)],
            SentenceGate(self.gate),
            AlignedProjection(self.aligner),
            extreme_draw,
            partial(chances, spread=settings.count_spread, largest=settings.largest_count),
            settings.largest_count,
            settings.distinct_operands,
        )
        if settings.distance_prior:
            self.priors.update({kind: DistancePrior(f) for kind, f in _FALLOFFS.items()})
        if settings.word_overlap:
            self._match_words()
        self._choose_readout(settings)
        if settings.local_size:
            self._read_locally(width, settings.local_size, HINTS * hinted)
        if settings.readout == "direct":
            self.find_bias = nn.Parameter(torch.tensor(-7.0))  # a set starts with a few members
            self.variants.find_scorers.append(partial(constant, self.find_bias))
        if settings.order_prior:
            orders.update({kind: OrderPrior(width) for kind in _FALLOFFS if kind != "pieces"})
        self.orders = orders
        if not settings.convert_attention:
            self.variants.attention = UNCONVERTED[self.variants.attention]
        if hinted:
            self.hinted_find = HintScorer(width)
            self.variants.find_scorers.append(self.hinted_find)
        self.several = Several(width) if settings.whole_spans else None
        self.added = nn.ModuleDict()  # users' modules that have weights
        for name in names:
            if name not in IMPLEMENTATIONS:
                raise InputError(f"module '{name}': is declared, but no code is registered for it")
            if isinstance(IMPLEMENTATIONS[name].func, type):
                self.added[name] = IMPLEMENTATIONS[name](width)

    def run(self, module: str, calls: Calls, *inputs: Any) -> Any:
        code = self.added[module] if module in self.added else IMPLEMENTATIONS[module]
        output, wanted = code(self, calls, *inputs), _VALUES.get(MODULES[module].output, Outcomes)
        if not isinstance(output, wanted):
            raise InputError(
                f"module '{module}': gave {type(output).__name__}, not {wanted.__name__}"
            )
        if "-compare-" in module and (WINNER, 0) not in calls.notes:
            raise InputError(f"module '{module}': a comparison must call calls.note(WINNER, ...)")
        if not isinstance(output, Attention):
            return output
        if output.log.shape != calls.mask.shape:
            raise InputError(f"module '{module}': gave {list(output.log.shape)}, not [n, T]")
        return self.variants.attention.of(output)

    def _match_words(self) -> None:
        distance = torch.arange(-OVERLAP_REACH, OVERLAP_REACH + 1).abs()
        self.overlap_kernel = nn.Parameter(torch.where(distance == 0, 2.5, 0.6 / distance.sqrt()))
        self.variants.find_scorers.append(partial(by_shared_words, self.overlap_kernel))

    def _choose_readout(self, settings: ModuleSettings) -> None:
        self.counter: nn.Module
        self.tagger: nn.Module
        if settings.readout == "gru":
            self.counter, self.tagger = GruCounter(), GruTagger(layers=3, dropout=0.2)
            return
        self.counter = SumCounter()
        self.tagger = OddsTagger() if settings.local_size else PeakTagger()
        self.variants.attention = Members
        if settings.read_members:
            self.variants.extreme = extreme_member

    def _read_locally(self, width: int, size: int, hints: int) -> None:
        self.local_find = LocalFind(width, size, hints)
        self.local_filter = LocalFilter(width, size)
        self.local_project = LocalProject(width, size, hints)
        self.variants.find_scorers.append(self.local_find)
        self.variants.filter_gate = self.local_filter
        self.hinted_project = HintScorer(width) if hints else None
        self.variants.project = LocalProjection(self.local_project, self.hinted_project)
