"""Building the network that a run's settings name, and its objective."""

from collections.abc import Iterable
from pathlib import Path
from typing import cast

from model.base import BaseObjective
from model.core.language import MODULES
from model.core.tables import Question
from model.mtmsn.network import MTMSN
from model.mtmsn.objective import BaselineObjective
from model.nmn.modules.registry import IMPLEMENTATIONS, origin_of
from model.nmn.network import Network
from model.objectives.objective import Objective
from model.objectives.terms import ADDED_TERMS
from model.settings import Settings


def build_network(
    settings: Settings, saved_encoder: Path | None = None, modules: Iterable[str] = MODULES
) -> Network:
    """MTMSN stands in for a Network in training and prediction, but has no steps to inspect."""
    kind = MTMSN if settings.model == "mtmsn" else Network
    return cast(Network, kind(settings, saved_encoder, modules))


def build_objective(
    network: Network | MTMSN, passages: dict[str, str], questions: list[Question]
) -> BaseObjective:
    if isinstance(network, MTMSN):
        return BaselineObjective(network, passages, questions)
    return Objective(network)


def outside_code() -> dict[str, dict[str, str]]:
    """The modules and the terms that a user's code has registered, and where each is from."""
    return {
        kind: {name: origin for name, code in named.items() if (origin := origin_of(code))}
        for kind, named in (("module", IMPLEMENTATIONS), ("term", ADDED_TERMS))
    }
