"""Import paths of earlier releases."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# A released module, and the modules that now hold its names. The first that has a name wins.
_MOVED = {
    "model.nmn.alignment": "model.nmn.modules.alignment",
    "model.nmn.answers": "model.nmn.execution.answers",
    "model.nmn.calls": "model.nmn.modules.calls model.compat.released model.nmn.modules.registry",
    "model.nmn.encoder": "model.encoding.encoder model.encoding._packed",
    "model.nmn.executor": "model.nmn.execution.executor model.nmn.execution.trace",
    "model.nmn.extensions": "model.compat.released model.nmn.modules.numbers",
    "model.nmn.features": "model.encoding.features model.encoding.codes",
    "model.nmn.grammar": "model.nmn.parsing.grammar",
    "model.nmn.inspection": "model.nmn.execution.inspection",
    "model.nmn.local": "model.nmn.modules.local",
    "model.nmn.losses": "model.objectives.losses model.compat.released",
    "model.nmn.modules": "model.nmn.modules.calls model.compat.released model.nmn.modules.find "
    "model.nmn.modules.numbers",
    "model.nmn.objective": "model.objectives.objective model.objectives.examples",
    "model.nmn.options": "model.nmn.execution.options",
    "model.nmn.packing": "model.encoding.packing",
    "model.nmn.parser": "model.nmn.parsing.parser",
    "model.nmn.readouts": "model.nmn.modules.readouts",
    "model.nmn.sets": "model.nmn.exact.sets",
    "model.nmn.symbolic": "model.nmn.exact.symbolic model.tensors model.compat.released",
    "model.nmn.targets": "model.objectives.targets",
    "model.nmn.timespans": "model.nmn.exact.timespans",
    "model.training.checkpoints": "model.weights",
    "model.training.examples": "model.objectives.preparation",
    "model.training.launch": "model.launch",
    "model.training.pretraining": "model.objectives.pretraining",
    "model.training.trainer": "model.compat.released model.training.loop",
    "pipeline.pairs.entailment": "pipeline.pairs.checking.entailment",
    "pipeline.pairs.entities": "pipeline.pairs.mining.entities",
    "pipeline.pairs.generator": "pipeline.pairs.generation.generator",
    "pipeline.pairs.matching": "pipeline.pairs.mining.matching",
    "pipeline.pairs.meaning": "pipeline.pairs.checking.meaning",
    "pipeline.pairs.phrasing": "pipeline.pairs.templates.phrasing",
    "pipeline.pairs.prompts": "pipeline.pairs.generation.prompts",
    "pipeline.pairs.reader": "pipeline.pairs.generation.reader",
    "pipeline.pairs.scoring": "pipeline.pairs.mining.scoring",
    "pipeline.pairs.superlatives": "pipeline.superlatives",
    "pipeline.pairs.templates": "pipeline.pairs.templates.paper pipeline.pairs.templates.writer "
    "pipeline.pairs.templates.pairing",
    "pipeline.pairs.terms": "pipeline.pairs.checking.terms",
    "pipeline.pairs.tree_templates": "pipeline.pairs.templates.trees",
    "pipeline.pairs.vetting": "pipeline.pairs.generation.vetting",
}


def _moved_name(old: str, name: str) -> Any:
    """`__getattr__` for a released module. Imports wait until a name is missed."""
    homes = map(import_module, _MOVED[old].split())
    if name == "__all__":
        known = {known for module in (*homes, sys.modules[old]) for known in vars(module)}
        return [name for name in known if not name.startswith("_")]
    for home in () if name.startswith("_") else homes:
        if name in vars(home):
            return vars(home)[name]
    raise AttributeError(f"module '{old}' has no attribute '{name}'")


class _Scattered(ModuleType):
    """A module whose names went to several. Setting one sets it there."""

    def __getattr__(self, name: str) -> Any:
        return _moved_name(self.__name__, name)

    def __setattr__(self, name: str, value: Any) -> None:
        homes = () if name.startswith("_") else map(import_module, _MOVED[self.__name__].split())
        home = next((home for home in homes if name in vars(home)), self)
        vars(self).setdefault(f"_unpatched_{name}", (home, vars(home).get(name)))
        vars(home)[name] = value

    def __delattr__(self, name: str) -> None:
        """This is how a mock undoes its patch."""
        home, value = vars(self).pop(f"_unpatched_{name}")
        vars(home)[name] = value


class _Remaining(SourceFileLoader):
    """Loads a module that still exists, but has given names away."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = partial(_moved_name, self.name)


class _Gone:
    """Loads a module that no longer exists. One that moved whole is its new self."""

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        first, *others = _MOVED[module.__name__].split()
        if others:
            module.__class__ = _Scattered
        else:
            sys.modules[module.__name__] = import_module(first)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _MOVED:
            return None
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin):
            return ModuleSpec(name, _Gone())  # type: ignore[arg-type]
        spec.loader = _Remaining(name, spec.origin)
        return spec


sys.meta_path.insert(0, _Finder())
