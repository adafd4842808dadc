"""Checking what a user asked to train, before torch is even imported."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from model.core.errors import InputError, suggest
from model.core.versions import LATEST, Version
from model.runs import RECORD, Run, foreign_files
from model.settings import PRESETS


@dataclass(frozen=True)
class Request:
    run: Run
    version: Version
    resumed: bool
    overwrite: bool = False


def make_request(
    out: Path,
    artifact: str | None = None,
    artifacts: str | Path = "artifacts",
    preset: str | None = None,
    changes: Mapping[str, Any] | None = None,
    resume: bool = False,
    overwrite: bool = False,
) -> Request:
    changes = changes or {}
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: is a file; --out names a folder")
    if resume and (out / RECORD).exists():
        run = Run.open(out)
        version = Version.open(artifact, artifacts) if artifact else run.version(artifacts)
        _check_unchanged(run, version, preset, changes)
        return Request(run, version, resumed=True)
    if resume and not (artifact or preset or changes):
        raise InputError(f"{out}: holds no run to resume")
    check_free(out, overwrite)
    version, preset = Version.open(artifact or LATEST, artifacts), preset or "quick"
    has_pairs = any(version.manifest["counts"]["pairs"].values())
    settings = PRESETS[preset].updated(changes)
    if not has_pairs or settings.model != "nmn":
        settings = settings.updated({"pairs": "none", **changes})
    chosen_sources(settings.pairs, version)
    return Request(Run.plan(out, preset, settings, version), version, False, overwrite)


def check_free(out: Path, overwrite: bool) -> None:
    if taken := foreign_files(out):
        raise InputError(
            f"{out / taken[0]}: is not a run's, and is in the way; choose another --out"
        )
    if (out / RECORD).exists() and not overwrite:
        raise InputError(
            f"{out}: already holds a run; continue it with --resume, replace it with --overwrite, "
            "or choose another --out"
        )


def chosen_sources(pairs: str, version: Version) -> list[str]:
    """The sources that a `pairs` setting names. Each must have pairs in the version."""
    present = [source for source, count in version.manifest["counts"]["pairs"].items() if count]
    names = re.findall(r"[^,\s]+", pairs.lower())
    if names == ["none"]:
        return []
    if names == ["all"] and present:
        return present
    for name in names or [pairs]:
        if name not in present:
            has = f"it has {', '.join(present)}" if present else "it has no pairs at all"
            raise InputError(
                f"--pairs {pairs}: version {version.id} has no '{name}' pairs ({has}); "
                f"{suggest(name, [*present, 'none'])}"
            )
    return names


def _check_unchanged(
    run: Run, version: Version, preset: str | None, changes: Mapping[str, Any]
) -> None:
    stored = {"version": run.record["version"]["id"], "preset": run.record["preset"]}
    asked = {"version": version.id, "preset": preset or stored["preset"]}
    stored |= asdict(run.settings)
    asked |= asdict(run.settings.updated(changes))
    for name, value in asked.items():
        if value != stored[name]:
            raise InputError(
                f"{run.path}: was started with {name} {stored[name]}, not {value}; "
                "resume with the same settings, or with --out and --resume alone"
            )
