"""What a fingerprint takes from a pretrained model, and from a user's own code."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from model.core.errors import InputError
from model.core.files import cached_sha256
from model.core.pretrained.hub import hub_revision
from pipeline.store.outputs import stored_records

# Our own changes are told by `code_version`, or every release would rerun every model.
_NOT_OWN = {"luigi", "model", "paired_nmn", "pipeline", *sys.stdlib_module_names}
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def model_identity(name: str, artifacts: Path) -> list[str | None]:
    """The hashes of a folder's files, or a hub model's revision."""
    if Path(name).is_dir():
        return [cached_sha256(path) for path in sorted(Path(name).iterdir()) if path.is_file()]
    return [_known_revision(name, artifacts)]


@cache
def _known_revision(name: str, artifacts: Path) -> str | None:
    try:
        return hub_revision(name)
    except InputError:
        # Without the model, what was last built with it still serves. `check` refuses to build.
        used = (record["models"] for record in stored_records(artifacts).values())
        return next((models[name] for models in used if name in models), None)


def spacy_identity(name: str) -> list[str]:
    """The hash of a pipeline's meta.json, which holds its version and scores, if it is there."""
    spec = find_spec(name) if name.isidentifier() else None
    folder = Path(spec.origin).parent if spec and spec.origin else Path(name)
    return [cached_sha256(path) for path in folder.glob("meta.json")]


@cache
def own_code(*modules: str) -> list[str]:
    """The hashes of those modules that are a user's, and of the user's files that they import."""
    waiting = [path for module in modules for path in _source_files(module)]
    hashes = {}
    while waiting:
        if (path := waiting.pop()) not in hashes:
            hashes[path] = cached_sha256(path)
            imported = (file for module in _imports(path) for file in _source_files(module))
            waiting += [file for file in imported if _LIBRARY_FOLDERS.isdisjoint(file.parts)]
    return sorted(hashes.values())


def _imports(path: Path) -> Iterator[str]:
    """Read from the text, so that those inside functions count before they have run."""
    for node in ast.walk(ast.parse(path.read_bytes(), path)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module


def _source_files(module: str) -> list[Path]:
    """A lone module's file, or all the files of its package."""
    top = module.partition(".")[0]
    if top == "__main__":  # a script, or a notebook, which has no file
        return [Path(file) for file in [getattr(sys.modules[top], "__file__", None)] if file]
    if top in _NOT_OWN or not (spec := find_spec(top)):
        return []
    if folders := spec.submodule_search_locations:
        return [file for folder in folders for file in Path(folder).rglob("*.py")]
    return [Path(spec.origin)] if spec.origin and spec.origin.endswith(".py") else []
