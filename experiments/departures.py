"""Keeping runs that depart from the plan apart from those that follow it."""

from collections.abc import Sequence
from pathlib import Path

from experiments.plan import Planned
from experiments.results import Results, folder_for
from model.core.errors import InputError
from model.core.files import digest, read_json, write_json
from model.presets import PRESETS
from model.training.request import ADJUSTABLE
from paired_nmn.trials import Changes

NOTE = "departures.json"  # in a folder of results
TRIAL = {"scored_on": "validation"}


def departures(runs: Sequence[Planned], overrides: Changes) -> Changes:
    """The overrides that change a result. A folder named like the planned model is a copy of it."""
    found = {}
    for planned in runs:
        ours = PRESETS[planned.preset].updated(planned.changes)
        for name, value in vars(ours.updated(overrides)).items():
            if Path(str(value)).name != Path(str(getattr(ours, name))).name:
                found[name] = value
    return {name: value for name, value in found.items() if name not in ADJUSTABLE}


def departures_of(results: Results) -> Changes:
    return read_json(note) if (note := results.folder / NOTE).exists() else {}


def usual_folder(data: str, changes: Changes) -> Path:
    return Path("runs", f"results-{digest([data, changes])[:12]}") if changes else folder_for(data)


def dedicate(results: Results, changes: Changes) -> None:
    """Let the folder hold only runs that depart in this way."""
    if (held := departures_of(results)) == changes:
        return
    if results.ledger.lines():
        raise InputError(
            f"{results.folder}: holds runs {_described(held)}, and these are runs "
            f"{_described(changes)}; choose another folder"
        )
    results.folder.mkdir(parents=True, exist_ok=True)
    write_json(results.folder / NOTE, changes)


def _described(changes: Changes) -> str:
    listed = " ".join(f"{name}={value}" for name, value in changes.items())
    return f"with {listed}" if changes else "as planned"
