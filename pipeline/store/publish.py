"""Writing immutable versions, and naming them."""

import hashlib
import json
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from model.core.errors import InputError, suggest
from model.core.files import file_sha256, write_json, write_text
from model.core.tables import DROP_ORIGIN, SPLITS, TRAIN, write_table
from model.core.versions import FORMAT_VERSION, MANIFEST, Version
from pipeline.store.outputs import new_folder

ID_LENGTH = 12
# Left out of an id while they hold only these defaults, so that the same data keeps its id.
_ADDED_COLUMNS = {"questions": ("unanswerable", False), "marks": ("node", -1)}


def content_id(tables: dict[str, pa.Table]) -> str:
    """A hash of the rows rather than of Parquet's bytes, which change with pyarrow's version."""
    content = hashlib.sha256()
    for name, table in sorted(tables.items()):
        added, default = _ADDED_COLUMNS.get(name, ("", None))
        if added in table.column_names and set(table[added].to_pylist()) <= {default}:
            table = table.drop_columns(added)
        content.update(json.dumps([name, table.column_names]).encode())
        for column in table.columns:
            content.update(json.dumps(column.to_pylist()).encode())
    return content.hexdigest()[:ID_LENGTH]


def publish(artifacts: Path, tables: dict[str, pa.Table], provenance: dict[str, Any]) -> Version:
    """Store the tables as a version. Equal tables give the existing one, untouched."""
    version_id = content_id(tables)
    destination = artifacts / "versions" / version_id
    if not _is_whole(destination):
        with new_folder(destination, _is_whole) as folder:
            for name, table in tables.items():
                write_table(folder / f"{name}.parquet", table)
            manifest = {
                "format_version": FORMAT_VERSION,
                "id": version_id,
                "created": datetime.now(UTC).isoformat(timespec="seconds"),
                **provenance,
                "counts": _counts(tables, provenance["sources"]),
                "files": {path.name: file_sha256(path) for path in sorted(folder.iterdir())},
            }
            write_json(folder / MANIFEST, manifest)
    return Version.open(destination, artifacts)


def set_tag(artifacts: Path, name: str, version_id: str) -> None:
    looks_like_an_id = re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", name)
    if looks_like_an_id or not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise InputError(
            f"tag {name!r}: use up to 64 letters, digits, '_', '.' or '-', unlike a version's id"
        )
    (artifacts / "tags").mkdir(exist_ok=True)
    write_text(artifacts / "tags" / name, version_id + "\n")


def check_pairs(tables: dict[str, pa.Table], sources: list[str]) -> None:
    """A user's own source may break what the format promises, and so leak a held-out question."""
    questions = tables["questions"].select(["question_id", "passage_id", "split"]).to_pylist()
    passages = {row["question_id"]: row["passage_id"] for row in questions if row["split"] == TRAIN}
    for pair in tables["pairs"].select(["source", "question_id", "partner_id"]).to_pylist():
        source, ours, theirs = pair.values()
        place = f"source '{source}': the pair of '{ours}' and '{theirs}'"
        if source not in sources:
            raise InputError(f"{place}: needs its source's name; {suggest(source, sources)}")
        if ours not in passages or passages[ours] != passages.get(theirs):
            raise InputError(f"{place}: must join two training questions on one passage")


def _is_whole(folder: Path) -> bool:
    try:
        version = Version.open(folder)
    except InputError:
        return False
    return not any(map(version.damage, version.manifest["files"]))


def _counts(tables: dict[str, pa.Table], sources: list[str]) -> dict[str, Any]:
    columns = ["split", "origin", "program", "paper_set", "reject_reason"]
    rows = tables["questions"].select(columns).to_pylist()
    asked = [row for row in rows if row["origin"] == DROP_ORIGIN]
    pairs = tables["pairs"].select(["source", "question_id"]).to_pylist()

    def by_split(column: str) -> dict[str, int]:
        return {split: sum(r["split"] == split for r in asked if r[column]) for split in SPLITS}

    return {
        "passages": len(tables["passages"]),
        "questions": by_split("origin"),
        "programs": by_split("program"),
        "paper_set": by_split("paper_set"),
        "reject_reasons": dict(
            Counter(row["reject_reason"] for row in asked if row["reject_reason"]).most_common()
        ),
        "pairs": {source: sum(p["source"] == source for p in pairs) for source in sources},
        "paired_questions": {
            source: len({p["question_id"] for p in pairs if p["source"] == source})
            for source in sources
        },
        "probes": len(tables["probes"]),
    }
