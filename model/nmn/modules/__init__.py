"""The steps of programs: a file for each family of modules, with the parts that it can use."""

# Importing a family registers its modules.
from model.nmn.modules import comparisons, dates, filters, find, numbers, project, ranks, spans  # noqa: F401
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import register

__all__ = ["Calls", "Modules", "register"]
