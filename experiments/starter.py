"""Training the run that comes with the package, and cutting it down to its own weights."""

import shutil
from argparse import Namespace
from pathlib import Path

from experiments.plan import FINE_TUNING, select
from experiments.running import folder_of
from model.core.errors import InputError
from model.core.files import write_json
from model.core.pretrained.hub import hub_revision
from model.core.versions import Version
from model.runs import RECORD, STARTER_FOLDER, TRAINED_ON, WEIGHTS, Run
from paired_nmn.trials import trained

_KEPT = ("format_version", "preset", "modules", "data", "validation", "result", "outside")


def starter(args: Namespace) -> None:
    """Train the planned run presets/starter, unless that is done, and put it in the package."""
    [planned] = select(["presets/starter/0"])
    version = Version.open(planned.version, args.artifacts)
    folder = folder_of(planned, version, args.runs)
    export(trained(folder, version, planned.preset, planned.changes, "auto"), STARTER_FOLDER)
    print(f"Wrote {STARTER_FOLDER}")


def export(run: Run, folder: Path) -> None:
    """Its encoder and reader are named by their hub commits, and no path of this machine stays."""
    settings = run.settings
    if (settings.frozen_share < 1 and not settings.adapter_rank) or settings.train_embeddings:
        raise InputError(f"{run.path}: has trained its encoder, which is too large to ship")
    record = {key: run.record[key] for key in _KEPT} | {
        "version": {"id": run.record["version"]["id"]},
        "settings": run.record["settings"] | FINE_TUNING,  # which `--init` takes over
        "encoder_revision": run.record["encoder_revision"],
        "pinned": {
            "encoder": [settings.encoder, run.record["encoder_revision"]],
            "reader": [settings.reader_name, hub_revision(settings.reader_name)],
        },
    }
    folder.mkdir(exist_ok=True)
    for name in (WEIGHTS, TRAINED_ON):
        shutil.copyfile(run.path / name, folder / name)
    write_json(folder / RECORD, record)
