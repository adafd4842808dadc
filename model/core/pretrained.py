"""Checking a pretrained model before any heavy work, without loading it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from model.core.errors import InputError, first_line

# A folder without tokenizer files loads without complaint, with a vocabulary of five tokens.
_NEEDED = {
    "config.json": ("config.json",),
    "weights": ("*.safetensors", "pytorch_model*.bin"),
    "tokenizer files": ("tokenizer.json", "vocab.*", "*.model"),
}


@cache
def model_revision(name: str) -> str | None:
    """The hub commit that a name resolves to; None for a folder. Refuses an unusable model."""
    folder = Path(name)
    if folder.is_dir():
        for part, patterns in _NEEDED.items():
            if not any(any(folder.glob(pattern)) for pattern in patterns):
                raise InputError(f"model folder {name}: incomplete: it has no {part}")
        return None
    if folder.is_absolute() or name.startswith("."):
        raise InputError(f"model folder {name}: no such folder")
    from huggingface_hub import hf_hub_download

    with loading(name):
        return Path(hf_hub_download(name, "config.json")).parent.name


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn the many ways in which loading a model fails into one line."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"model '{name}': cannot be loaded ({first_line(error)})") from error
