"""Checking what a user asked to train, before torch is even imported."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from model.core.errors import InputError, suggest
from model.core.output.terminal import warn
from model.core.versions import LATEST, Version
from model.presets import PRESETS, unsuited
from model.runs import ENCODER, RECORD, Run, check_not_stored, foreign_files, run_folder
from model.settings import EncoderSettings, NetworkSettings, Settings

# Settings that suit a run to its machine, and so may change when it is resumed.
ADJUSTABLE = ("accumulate", "checkpoint_every", "checkpoint_minutes")
# Settings that decide what the weights compute, and so outlast a new preset.
OF_THE_WEIGHTS = [
    setting.name
    for setting in (*fields(EncoderSettings), *fields(NetworkSettings))
    if not re.search("train|frozen|dropout", setting.name)
]
_INHERITED = ("modules", "legacy", "encoder_revision")  # of a record, by a run that starts from it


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
    init: str | Path | None = None,
) -> Request:
    """With `init`, that run gives the first weights, and by default the version and settings."""
    changes = changes or {}
    if preset and preset not in PRESETS:
        raise InputError(f"preset: '{preset}' is not known; {suggest(preset, PRESETS)}")
    if any(key.strip().replace("-", "_") == "checkpoint_every" for key in changes):
        changes = {"checkpoint_minutes": 0, **changes}  # or a preset's minutes would overrule it
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: is a file; --out names a folder")
    check_not_stored(out)
    if resume and (out / RECORD).exists():
        run = Run.open(out)
        version = run.version(artifacts, artifact)
        _check_unchanged(run, version, preset, changes, init)
        asked = asdict(run.settings.updated(changes))
        run.record["settings"] |= {name: asked[name] for name in ADJUSTABLE}
        return Request(run, version, resumed=True)
    if resume and not (artifact or preset or changes or init):
        raise InputError(f"{out}: holds no run to resume")
    if init and run_folder(init).resolve() == out.resolve():
        raise InputError(f"--init {init}: is also --out, and would be lost; choose another --out")
    check_free(out, overwrite)
    if init:
        earlier = Run.open(init)
        version = earlier.version(artifacts, artifact)
        run = _plan_fine_tuning(out, earlier, version, preset, changes)
    else:
        version, preset = Version.open(artifact or LATEST, artifacts), preset or "quick"
        run = Run.plan(out, preset, _settings_for(version, PRESETS[preset], changes), version)
    for source in map(Path, (run.settings.encoder, run.settings.reader)) if not init else ():
        if source.exists() and source.resolve().is_relative_to(out.resolve() / ENCODER):
            raise InputError(f"{source}: would be lost with the run in --out; choose another --out")
    return Request(run, version, False, overwrite)


def _settings_for(
    version: Version, base: Settings, changes: Mapping[str, Any], stored: bool = False
) -> Settings:
    """With `stored`, an earlier release chose the parts, and it allowed any mix of them."""
    settings = base.updated(changes)
    if not any(version.manifest["counts"]["pairs"].values()):
        settings = settings.updated({"pairs": "none", **changes})
    chosen_sources(settings.pairs, version)
    needed = unsuited(settings) if settings.model == "nmn" and not stored else {}
    if listed := " ".join(f"{name}={value}" for name, value in needed.items()):
        raise InputError(
            f"the network parts={settings.parts} needs {listed}; start from its own --preset, and "
            "leave these as they are"
        )
    return settings


def _plan_fine_tuning(
    out: Path, earlier: Run, version: Version, preset: str | None, changes: Mapping[str, Any]
) -> Run:
    then = earlier.settings
    fixed = {name: getattr(then, name) for name in ("model", "parts", "encoder", "reader")}
    kept = fixed | {name: getattr(then, name) for name in OF_THE_WEIGHTS}
    if preset and PRESETS[preset].adapter_rank and not then.adapter_rank:
        # The preset's values suit adapters, and would wreck layers that are trained whole.
        kept |= {"frozen_share": then.frozen_share, "learning_rate": then.learning_rate}
    # The earlier limit on updates would silently cut a longer run short.
    base = replace(PRESETS[preset] if preset else then, **kept, max_steps=0)
    settings = _settings_for(version, base, changes, "legacy" in earlier.record)
    offered = earlier.record["modules"] and any(version.manifest["counts"]["pairs"].values())
    if offered and settings.pairs == "none" and "pairs" not in changes:
        warn(f"{earlier.path} trained without pairs, and so will this run; --pairs all uses them")
    for name, value in fixed.items():
        if (asked := getattr(settings, name)) != value:
            raise InputError(f"--init {earlier.name}: its {name} is {value}, not {asked}")
    if unused := [
        f"{name}={value}"
        for name, value in kept.items()
        if preset and getattr(settings, name) == value != getattr(PRESETS[preset], name)
    ]:
        warn(f"the weights of {earlier.name} need {', '.join(unused)}, which --preset leaves alone")
    run = Run.plan(out, preset or earlier.record["preset"], settings, version)
    inherited = {key: value for key, value in earlier.record.items() if key in _INHERITED}
    run.record.update(inherited, init=earlier.as_start())
    return run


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
    run: Run,
    version: Version,
    preset: str | None,
    changes: Mapping[str, Any],
    init: str | Path | None,
) -> None:
    stored = {"version": run.record["version"]["id"], "preset": run.record["preset"]}
    asked = {"version": version.id, "preset": preset or stored["preset"]}
    if init:
        stored["--init"] = run.record.get("init", {}).get("path")
        asked["--init"] = str(run_folder(init).resolve())
    stored |= asdict(run.settings)
    asked |= asdict(run.settings.updated(changes))
    for name, value in asked.items():
        if value != stored[name] and name not in ADJUSTABLE:
            raise InputError(
                f"{run.path}: was started with {name} {stored[name]}, not {value}; "
                "resume with the same settings, or with --out and --resume alone"
            )
