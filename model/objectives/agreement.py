"""The function that the setting `agreement` names."""

from pkgutil import resolve_name

import torch

from model import paired
from model.core.errors import InputError, first_line, suggest

_OURS = ("symmetric_kl", "jensen_shannon", "squared_error", "cosine_distance")


def load_agreement(name: str) -> paired.Agreement:
    """It is tried once, so that a mistake shows before training starts."""
    if ":" not in name and name not in _OURS:
        raise InputError(
            f"agreement: '{name}' is not package.module:function; {suggest(name, _OURS)}"
        )
    trial = torch.zeros(2, 3)
    try:
        agreement = resolve_name(name) if ":" in name else getattr(paired, name)
        shape = agreement(trial, trial, trial == 0).shape
    except (AttributeError, ImportError, TypeError, ValueError) as error:
        raise InputError(f"agreement: '{name}' cannot be used ({first_line(error)})") from error
    if shape != trial.shape[:1]:
        raise InputError(f"agreement: '{name}' must give a loss for each row, not {list(shape)}")
    return agreement
