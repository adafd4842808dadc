"""Building the network that a run's settings name."""

from collections.abc import Iterable
from pathlib import Path

from model.core.language import MODULES
from model.nmn.network import Network
from model.settings import Settings


def build_network(
    settings: Settings, saved_encoder: Path | None = None, modules: Iterable[str] = MODULES
) -> Network:
    return Network(settings, saved_encoder, modules)
