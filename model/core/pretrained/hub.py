"""Checking a pretrained model before any heavy work, without loading it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from model.core.errors import InputError, first_line

_SENTENCEPIECE = ("spiece", "spm", "sentencepiece", "sentencepiece.bpe", "tokenizer")
# Each part, and the sets of files that can hold it. Without its tokenizer files a model loads
# without complaint, with a vocabulary of five tokens.
_NEEDED = {
    "config.json": [["config.json"]],
    "tokenizer files": [
        ["tokenizer.json"],
        ["vocab.txt"],
        ["vocab.json", "merges.txt"],
        *([f"{name}.model"] for name in _SENTENCEPIECE),
    ],
    "weights": [
        [f"{name}{index}"]
        for name in ("model.safetensors", "pytorch_model.bin")
        for index in ("", ".index.json")
    ],
}


def hub_revision(name: str) -> str | None:
    """The hub commit that a name resolves to; None for a folder. It fetches only config.json."""
    return None if Path(name).is_dir() else _snapshot(name).name


@cache
def model_revision(name: str) -> str | None:
    """As `hub_revision`, but it fetches the whole model, and refuses an unusable one."""
    revision = hub_revision(name)
    folder = _snapshot(name) if revision else Path(name)
    for part, choices in _NEEDED.items():
        if any(all((folder / file).is_file() for file in files) for files in choices):
            continue
        if not revision:
            raise InputError(f"model folder {name}: incomplete: it has no {part}")
        if not any(all(_fetched(name, revision, file) for file in files) for files in choices):
            raise InputError(
                f"model '{name}': incomplete: {folder} has no {part}, and the hub gave none"
            )
    return revision


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn the many ways in which loading a model fails into one line."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"model '{name}': cannot be loaded ({first_line(error)})") from error


@cache
def _snapshot(name: str) -> Path:
    """The hub cache's folder for a model."""
    if Path(name).is_absolute() or name.startswith("."):
        raise InputError(f"model folder {name}: no such folder")
    from huggingface_hub import hf_hub_download

    with loading(name):
        return Path(hf_hub_download(name, "config.json")).parent


def _fetched(name: str, revision: str, file: str) -> bool:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    with loading(name), suppress(EntryNotFoundError):
        return bool(hf_hub_download(name, file, revision=revision))
    return False
