"""Checking a pretrained model: its files before any heavy work, and its weights as they load."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from model.core.errors import InputError, first_line
from model.core.files import read_json
from model.core.pretrained.devices import quiet_transformers

# Without one of these sets of files a model loads all the same, with a vocabulary of five tokens.
_VOCABULARIES = (["tokenizer.json"], ["vocab.txt"], ["vocab.json", "merges.txt"], ["*.model"])
_SMALL_FILES = ("*.json", "*.txt", "*.model")
# Each format's one file, and the pattern of its shards. The second is fetched only if need be.
_WEIGHTS = {"model.safetensors": "model-*.safetensors", "pytorch_model.bin": "pytorch_model-*.bin"}
_PROBE = "The Café sold 40 NFL tickets to 東京."


def hub_revision(name: str) -> str | None:
    """The hub commit that a name resolves to; None for a folder. It fetches only config.json."""
    return None if Path(name).is_dir() else _snapshot(name).name


@cache
def model_revision(name: str) -> str | None:
    """As `hub_revision`, but it fetches the whole model, and refuses an unusable one."""
    revision = hub_revision(name)
    _complete(name, revision, _snapshot(name) if revision else Path(name))
    return revision


def pinned_folder(name: str, revision: str) -> Path:
    """Where that commit of a hub model lies. It is fetched first, if it has to be."""
    _complete(name, revision, folder := _snapshot(name, revision))
    return folder


def _complete(name: str, revision: str | None, folder: Path) -> None:
    with loading(name):
        lacking = _lacking(folder)
        for weights in _WEIGHTS.items():
            if revision and lacking:
                _fetch(name, revision, [*_SMALL_FILES, *([] if _has_weights(folder) else weights)])
                lacking = _lacking(folder)
    if lacking and revision:
        raise InputError(
            f"model '{name}': incomplete: {folder} has no {lacking}, and the hub gave none"
        )
    if lacking:
        raise InputError(f"model folder {name}: incomplete: it has no {lacking}")


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn the many ways in which loading a model fails into one line."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"model '{name}': cannot be loaded ({first_line(error)})") from error


def load(kind: Any, name: str | Path, **options: Any) -> Any:
    """`kind.from_pretrained`, at the commit that `hub_revision` gives. It runs no code from it."""
    name = str(name)
    folder = _snapshot(name) if hub_revision(name) and model_revision(name) else name
    with loading(name), quiet_transformers():
        return kind.from_pretrained(str(folder), trust_remote_code=False, **options)


def load_whole(kind: Any, name: str | Path, **options: Any) -> Any:
    """A model with all its weights. `load` would draw at random any that the files lack."""
    # With kernels, a model on a GPU fetches native code from the hub.
    model, report = load(kind, name, use_kernels=False, output_loading_info=True, **options)
    # Of a bare model only the encoder's layers are run.
    unused = ("pooler.", "decoder.") if model.base_model is model else ()
    if lacking := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
        raise InputError(
            f"model '{name}': incomplete: its files lack {len(lacking):,} of the weights of a "
            f"{type(model).__name__}, such as {lacking[0]}"
        )
    return model


@cache
def _snapshot(name: str, revision: str | None = None) -> Path:
    """The hub cache's folder for a model."""
    if Path(name).is_absolute() or name.startswith("."):
        raise InputError(f"model folder {name}: no such folder")
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    with loading(name):
        try:
            return Path(hf_hub_download(name, "config.json", revision=revision)).parent
        except LocalEntryNotFoundError:
            # Offline, the hub's library cannot find by name what was fetched by its commit.
            stored = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
            if revision or not (fetched := list(stored.glob("snapshots/*/config.json"))):
                raise
            return max(fetched, key=lambda config: config.lstat().st_mtime).parent


def _fetch(name: str, revision: str, patterns: list[str]) -> None:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    with suppress(LocalEntryNotFoundError):  # offline; the caller says what is lacking
        snapshot_download(name, revision=revision, allow_patterns=patterns, ignore_patterns="*/*")


def _lacking(folder: Path) -> str | None:
    def has(pattern: str) -> bool:
        return any(path.is_file() for path in folder.glob(pattern))

    if not has("config.json"):
        return "config.json"
    if not any(all(map(has, files)) for files in _VOCABULARIES):
        return "tokenizer files"
    if not _has_weights(folder):
        return "weights, or not every shard of them"
    if not has("tokenizer_config.json") and _is_misread_by_default(folder):
        return "tokenizer_config.json, without which its text is read wrongly"
    return None


def _has_weights(folder: Path) -> bool:
    """In the first format that is there at all, as that is the one which transformers loads."""
    for file in _WEIGHTS:
        if (folder / file).is_file():
            return True
        if (index := folder / f"{file}.index.json").is_file():
            shards = read_json(index)["weight_map"].values()
            return all((folder / shard).is_file() for shard in shards)
    return False


def _is_misread_by_default(folder: Path) -> bool:
    """Whether its tokenizer's defaults are not the model's own, as a cased BERT's lower-case."""
    from transformers import AutoTokenizer, PreTrainedTokenizerFast

    default = load(AutoTokenizer, folder)
    if (whole := folder / "tokenizer.json").is_file():
        stored = PreTrainedTokenizerFast(tokenizer_file=str(whole))
        return default.tokenize(_PROBE) != stored.tokenize(_PROBE)
    is_cased = any(re.search("[A-Z][a-z]", piece) for piece in default.get_vocab())
    return is_cased != (default.tokenize(_PROBE) != default.tokenize(_PROBE.lower()))
