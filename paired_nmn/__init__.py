"""The Python API. It loads torch, and the pipeline, only when a function needs them."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if (_found := find_spec("model")) and not _found.submodule_search_locations:
    raise ImportError(
        f"{_found.origin} hides paired-nmn's package 'model'; rename it, or run python with -P"
    )

from model.core.errors import InputError
from model.evaluation.explanation import Explanation
from paired_nmn.ablation import ablate
from paired_nmn.api import (
    Answerer,
    Scores,
    Tables,
    build,
    compare,
    convert_qdmr,
    evaluate,
    load_run,
    open_version,
    score,
    train,
)
from paired_nmn.verdicts import Ablation

if TYPE_CHECKING:
    from model.paired import paired_loss
    from paired_nmn.dataset import PairedBatch, PairedDataset, PairedExample, collate_pairs

__all__ = [
    "Ablation",
    "Answerer",
    "Explanation",
    "InputError",
    "PairedBatch",
    "PairedDataset",
    "PairedExample",
    "Scores",
    "Tables",
    "ablate",
    "build",
    "collate_pairs",
    "compare",
    "convert_qdmr",
    "evaluate",
    "load_run",
    "open_version",
    "paired_loss",
    "score",
    "train",
]


def __getattr__(name: str) -> Any:
    """The names that need torch."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    home = "model.paired" if name == "paired_loss" else "paired_nmn.dataset"
    return getattr(import_module(home), name)
