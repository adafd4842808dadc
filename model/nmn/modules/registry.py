"""Which code runs each module."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from model.core.errors import InputError, suggest
from model.core.language import MODULES

_Code = TypeVar("_Code", bound=Callable[..., Any])

IMPLEMENTATIONS: dict[str, partial[Any]] = {}


def register(module: str, **options: Any) -> Callable[[_Code], _Code]:
    """Run all of a batch's calls of `module` as `code(modules, calls, *inputs, **options)`.

    A module with weights is an nn.Module class: `code(width, **options)` is built with the network.
    """
    check_declared(module)

    def add(code: _Code) -> _Code:
        IMPLEMENTATIONS[module] = with_origin(partial(code, **options))
        return code

    return add


def check_declared(module: str) -> None:
    if module not in MODULES:
        raise InputError(f"module '{module}': is not declared; {suggest(str(module), MODULES)}")


def with_origin(code: partial[Any]) -> partial[Any]:
    """For a decorator: note which Python module applied it."""
    vars(code)["origin"] = sys._getframe(2).f_globals["__name__"]
    return code


def origin_of(code: Any) -> str | None:
    """The Python module that registered the code, unless it is one of ours."""
    origin = getattr(code, "origin", "model.")
    return None if origin.startswith("model.") else origin
