"""Finding and reading artifact versions."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from model.core.errors import InputError
from model.core.files import file_sha256, read_json
from model.core.tables import (
    TABLES,
    Annotation,
    Mark,
    Pair,
    Passage,
    Probe,
    Question,
    Refused,
    read_table,
    to_rows,
)

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
LATEST = "latest"


def check_format(record: Any, path: Path, newest: int, keys: tuple[str, ...]) -> None:
    """Refuse a stored JSON record that this release cannot read whole."""
    version = record.get("format_version") if isinstance(record, dict) else None
    if isinstance(version, int) and version > newest:
        raise InputError(
            f"{path}: format version {version} is newer than this release reads ({newest}); "
            "upgrade the package"
        )
    if not isinstance(version, int):
        raise InputError(f"{path}: damaged: it has no 'format_version'")
    if missing := [key for key in keys if key not in record]:
        raise InputError(f"{path}: damaged: it has no '{missing[0]}'")


@dataclass(frozen=True)
class Version:
    """An immutable, self-contained folder of Parquet tables."""

    path: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, name: str | Path = LATEST, artifacts: str | Path = "artifacts") -> "Version":
        """Open a version by id, tag or path. Ids and tags are looked up in `artifacts`."""
        path = _locate(str(name), Path(artifacts))
        manifest = read_json(path / MANIFEST)
        check_format(
            manifest, path / MANIFEST, FORMAT_VERSION, ("id", "files", "sources", "counts")
        )
        return cls(path, manifest)

    @property
    def id(self) -> str:
        return self.manifest["id"]

    def damage(self, file: str) -> str | None:
        """What is wrong with one of the version's files, if anything."""
        if not (self.path / file).is_file():
            return "is missing"
        if file_sha256(self.path / file) != self.manifest["files"][file]:
            return "differs from its hash in the manifest"
        return None

    def table(self, name: str) -> pa.Table:
        file = f"{name}.parquet"
        if name not in TABLES or file not in self.manifest["files"]:
            raise InputError(f"{self.path}: has no table '{name}'")
        if damage := self.damage(file):
            raise InputError(f"{self.path / file}: {damage}; copy or build the version again")
        return read_table(self.path / file)

    def passages(self) -> dict[str, str]:
        return {row.passage_id: row.passage for row in to_rows(Passage, self.table("passages"))}

    def questions(self) -> list[Question]:
        return to_rows(Question, self.table("questions"))

    def question(self, question_id: str) -> Question:
        table = self.table("questions")
        ids = table["question_id"].to_pylist()
        if question_id not in ids:
            raise InputError(f"{self.path}: no question has the id '{question_id}'")
        return to_rows(Question, table.slice(ids.index(question_id), 1))[0]

    def pairs(self) -> list[Pair]:
        return to_rows(Pair, self.table("pairs"))

    def probes(self) -> list[Probe]:
        return to_rows(Probe, self.table("probes"))

    def annotations(self) -> list[Annotation]:
        return self._optional("annotations")

    def marks(self) -> list[Mark]:
        return self._optional("marks")

    def refused(self) -> list[Refused]:
        return self._optional("refused")

    def _optional(self, name: str) -> list[Any]:
        stored = f"{name}.parquet" in self.manifest["files"]
        return to_rows(TABLES[name], self.table(name)) if stored else []


def version_ids(artifacts: Path) -> list[str]:
    return sorted(path.name for path in (artifacts / "versions").glob("[!.]*/"))


def tags(artifacts: Path) -> dict[str, str]:
    """Names and the ids they point at. `latest` is one of them."""
    paths = sorted((artifacts / "tags").glob("[!.]*"))
    return {path.name: path.read_text(encoding="utf-8").strip() for path in paths}


def _locate(name: str, artifacts: Path) -> Path:
    ids, names = version_ids(artifacts), tags(artifacts)
    if names.get(name, name) in ids:
        return artifacts / "versions" / names.get(name, name)
    if (Path(name) / MANIFEST).is_file():
        return Path(name)
    if Path(name).is_file():
        command = f"paired-nmn build --paths-train {shlex.quote(name)}"
        raise InputError(f"{name}: is a file, not a version; build one from it with: {command}")
    known = [*ids, *(tag for tag, target in names.items() if target in ids)]
    advice = (
        f"it has {', '.join(known)}"
        if known
        else "it has none; build one with: luigi --module pipeline PairingDataset"
    )
    raise InputError(f"'{name}' is neither a version folder nor a version in {artifacts}: {advice}")
