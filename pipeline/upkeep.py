"""Forcing a stage to run again, and freeing what nothing uses."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import luigi

from model.core.errors import InputError
from model.core.versions import Version, tags, version_ids
from pipeline.store.builds import reserved
from pipeline.store.outputs import discard, is_built, read_record, stored_records
from pipeline.tasks.dataset import PairingDataset
from pipeline.tasks.stage import Stage


class Garbage(NamedTuple):
    path: str
    reason: str
    bytes: int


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


def collect_garbage(root: PairingDataset, with_versions: bool, delete: bool) -> list[Garbage]:
    """What no tagged version (`latest` is one), running build or current setting needs."""
    with reserved(root.artifacts) as running:
        found = [
            Garbage(str(path), reason, sum(file.stat().st_size for file in path.iterdir()))
            for path, reason in _unneeded(root, running, with_versions)
        ]
        for garbage in found if delete else ():
            discard(Path(garbage.path))
    return found


def _unneeded(
    root: PairingDataset, running: set[str], with_versions: bool
) -> Iterator[tuple[Path, str]]:
    artifacts = root.artifacts
    tagged = set(tags(artifacts).values()).intersection(version_ids(artifacts))
    needed = {stage.fingerprint for stage in root.ancestors()} | {
        stage["fingerprint"]
        for version_id in tagged
        for stage in Version.open(version_id, artifacts).manifest["stages"].values()
    }
    for path in sorted(artifacts.glob("stages/*/*/")):
        if any(fingerprint in path.name for fingerprint in running):
            continue
        if path.name.startswith("."):
            yield path, "left by a killed run"
        elif path.stem not in needed:
            yield path, "unused"
        elif path.suffix and is_built(path.with_suffix("")):
            yield path, "merged shard"
    # Any version may be the one that a running build is about to tag.
    for path in () if running else sorted(artifacts.glob("versions/*/")):
        if path.name.startswith("."):
            yield path, "left by a killed run"
        elif with_versions and path.name not in tagged:
            yield path, "untagged version"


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
