"""The steps of programs: a file for each family of modules, with the parts that it can use."""

# Importing a family registers its modules.
from model.nmn.modules import (  # noqa: F401
    comparisons,
    dates,
    filters,
    find,
    frequency,
    numbers,
    project,
    quotients,
    ranks,
    scores,
    spans,
)
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import register

__all__ = ["Calls", "Modules", "register"]
