"""The Python API. It loads torch, and the pipeline, only when a function needs them."""

from importlib.util import find_spec

if (_found := find_spec("model")) and not _found.submodule_search_locations:
    raise ImportError(
        f"{_found.origin} hides paired-nmn's package 'model'; rename it, or run python with -P"
    )

from model.core.errors import InputError
from model.evaluation.explanation import Explanation
from paired_nmn.api import Answerer, Tables, convert_qdmr, load_run, open_version, score

__all__ = [
    "Answerer",
    "Explanation",
    "InputError",
    "Tables",
    "convert_qdmr",
    "load_run",
    "open_version",
    "score",
]
