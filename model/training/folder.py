"""What a run's folder is given before the first update."""

from importlib import metadata
from typing import Any

from model.base import BaseNetwork
from model.core.files import file_sha256, follow_umask, write_json
from model.runs import ENCODER, FROZEN, TRAINED_ON, Run, TrainedOn, clear_outputs
from model.weights import frozen_weights, write_tensors


def start_folder(run: Run, network: BaseNetwork, **facts: Any) -> None:
    clear_outputs(run.path)
    libraries = {name: metadata.version(name) for name in ("torch", "transformers")}
    run.save(libraries=libraries, files={}, **facts)
    network.encoder.save(run.path / ENCODER)


def complete_folder(run: Run, network: BaseNetwork, trained_on: TrainedOn, **facts: Any) -> None:
    """Add what no update changes, unless it is there."""
    for leftover in run.path.glob(".tmp-*"):
        leftover.unlink()
    if not (run.path / TRAINED_ON).exists():
        write_json(run.path / TRAINED_ON, trained_on)
    if not run.record.get("files"):
        write_tensors(run.path / FROZEN, frozen_weights(network), {})
        large = sorted((run.path / ENCODER).rglob("*.safetensors"))
        for path in large:
            follow_umask(path)
        facts["files"] = {p.relative_to(run.path).as_posix(): file_sha256(p) for p in large}
    run.save(**facts)
