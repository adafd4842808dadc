"""Which code runs each module."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from model.core.errors import InputError, suggest
from model.core.language import MODULES

_Code = TypeVar("_Code", bound=Callable[..., Any])

IMPLEMENTATIONS: dict[str, partial[Any]] = {}
ALIGNING: set[str] = set()  # modules that align, and so have a window loss


def register(module: str, aligns: bool = False, **options: Any) -> Callable[[_Code], _Code]:
    """Run all of a batch's calls of `module` as `code(modules, calls, *inputs, **options)`.

    A module with weights is an nn.Module class: `code(width, **options)` is built with the network.
    """
    if module not in MODULES:
        raise InputError(f"module '{module}': is not declared; {suggest(module, MODULES)}")

    def add(code: _Code) -> _Code:
        IMPLEMENTATIONS[module] = partial(code, **options)
        if aligns:
            ALIGNING.add(module)
        return code

    return add
