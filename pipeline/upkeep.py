"""Forcing a stage to run again, and freeing what nothing uses."""

from pathlib import Path
from typing import Any

import luigi

from model.core.errors import InputError
from model.core.versions import Version, tags, version_ids
from pipeline.store.outputs import (
    discard,
    is_abandoned,
    is_built,
    read_record,
    stage_folder,
    stored_records,
)
from pipeline.tasks.dataset import PairingDataset
from pipeline.tasks.stage import Stage


def rebuild(stage: Stage) -> list[Path]:
    """Run a stage again, keeping its old output until the new one is whole.

    If the two differ, what was built from the old one is deleted; those folders are returned.
    """
    stage.preflight()
    stage.check()
    before = _hashes(stage.folder)
    for shard in _shards(stage.folder):
        discard(shard)
    needed = [*stage.parents, *stage.prerequisites()]
    if needed and not luigi.build(needed, local_scheduler=True):
        raise InputError(f"{stage.task_family}: a task that it needs failed; nothing was replaced")
    stage.store(replace=True)
    if before in (None, _hashes(stage.folder)):
        return []
    outdated = _built_from(stage.folder, stored_records(stage.artifacts))
    for folder in outdated:
        for path in (*_shards(folder), folder):
            discard(path)
    return outdated


def garbage(root: PairingDataset, with_versions: bool) -> list[dict[str, Any]]:
    """What neither the current settings nor a tagged version (`latest` is one) needs."""
    artifacts = root.artifacts
    tagged = set(tags(artifacts).values()).intersection(version_ids(artifacts))
    needed = {stage.folder for stage in root.ancestors()} | {
        stage_folder(artifacts, family, stage["fingerprint"])
        for version_id in tagged
        for family, stage in Version.open(version_id, artifacts).manifest["stages"].items()
    }
    found: dict[Path, str] = {}
    for path in sorted([*artifacts.glob("stages/*/*/"), *artifacts.glob("versions/*/")]):
        if path.name.startswith("."):
            found |= {path: "left by a killed run"} if is_abandoned(path) else {}
        elif path.parent.name == "versions":
            found |= {path: "untagged version"} if with_versions and path.name not in tagged else {}
        elif path.with_suffix("") not in needed:
            found[path] = "unused"
        elif path.suffix and is_built(path.with_suffix("")):
            found[path] = "merged shard"
    return [
        {
            "path": str(path),
            "reason": reason,
            "bytes": sum(f.stat().st_size for f in path.iterdir()),
        }
        for path, reason in found.items()
    ]


def _shards(folder: Path) -> list[Path]:
    return list(folder.parent.glob(f"{folder.name}.shard-*"))


def _hashes(folder: Path) -> dict[str, Any] | None:
    """As recorded when the output was built, whatever has happened to it since."""
    try:
        return read_record(folder).get("files")
    except InputError:
        return None


def _built_from(folder: Path, records: dict[Path, dict[str, Any]]) -> list[Path]:
    children = [
        child
        for child, record in records.items()
        if record["recipe"]["upstream"].get(folder.parent.name) == folder.name
    ]
    return sorted({*children, *(f for child in children for f in _built_from(child, records))})
