"""Released functions and classes whose successors take other arguments. Only aliases lead here."""

from collections.abc import Sequence
from typing import Any

from model.nmn.network import Network
from model.objectives.objective import Example, Objective, Totals
from model.training import loop
from model.training.distributed import World


class Trainer(loop.Trainer):
    """Its objective is any module, and by default the module network's."""

    def __init__(
        self, network: Network, examples: Sequence[Example], world: World, objective: Any = None
    ) -> None:
        objective = objective or Objective(network)
        objective.totals = getattr(objective, "totals", Totals.of)
        super().__init__(network, examples, world, objective)
