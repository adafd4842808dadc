"""The steps of programs: a file for each family of modules, and the parts that they share."""

# Importing a family registers its modules.
from model.nmn.modules import comparisons, dates, numbers, spans  # noqa: F401
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import register
from model.nmn.modules.weights import Modules

__all__ = ["Calls", "Modules", "register"]
