"""Training, scoring and recording a planned run. Nothing here needs the pipeline."""

import shlex
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from experiments.plan import HELD_OUT, Planned
from experiments.results import Results, data_of
from model.core.files import digest
from model.core.versions import Version
from model.presets import PRESETS
from model.training.request import ADJUSTABLE
from paired_nmn.trials import LOG, Changes, logged, trained


def departures(runs: Sequence[Planned], overrides: Changes) -> Changes:
    """The overrides that change a result. A folder named like the planned model is a copy of it."""
    found = {}
    for planned in runs:
        ours = PRESETS[planned.preset].updated(planned.changes)
        for name, value in vars(ours.updated(overrides)).items():
            if Path(str(value)).name != Path(str(getattr(ours, name))).name:
                found[name] = value
    return {name: value for name, value in found.items() if name not in ADJUSTABLE}


def folder_of(planned: Planned, version: Version, runs: Path) -> Path:
    """With other settings or data a run starts afresh, and leaves the earlier one alone."""
    settings = PRESETS[planned.preset].updated(planned.changes)
    return runs / f"{planned.name}-{digest([version.id, asdict(settings)])[:8]}"


def perform(planned: Planned, args: Namespace, results: Results) -> None:
    """`args` are those of the command `run`."""
    from experiments.measure import measure
    from experiments.shortcut import refuse_answered_counts, watch

    version = Version.open(planned.version, args.artifacts)
    if planned.version == HELD_OUT:
        refuse_answered_counts(version)
    folder = folder_of(planned, version, args.runs)
    print(f"Running {planned.name}; see {folder / LOG}", flush=True)
    with logged(folder):
        run = trained(
            folder, version, planned.preset, planned.changes, args.device, partial(watch, version)
        )
        scores, details = measure(run, version, args.device, planned.scored, bool(args.trial))
    command = ["python", "-m", "model", "train", "--artifact", planned.version]
    command += ["--out", f"runs/{planned.name}", "--preset", planned.preset, "--set"]
    command += [f"{key}={value}" for key, value in planned.changes.items()]
    line = {column: getattr(planned, column) for column in ("experiment", "row", "preset", "seed")}
    line |= scores | {"data": data_of(version), "command": shlex.join(command)}
    results.add(line, details)
    print(f"Recorded {planned.name}, after {line['minutes']} minutes", flush=True)
