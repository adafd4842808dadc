"""A run's folder: everything needed to predict or resume, and nothing that executes."""

import os
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from model.compat.old_runs import FORMAT_1_SETTINGS
from model.core.errors import InputError
from model.core.files import cached_sha256, read_json, write_json
from model.core.language import MODULES
from model.core.versions import Version, check_format
from model.settings import Settings

if TYPE_CHECKING:
    from model.nmn.network import Network

FORMAT_VERSION = 3
RECORD = "run.json"
WEIGHTS = "model.safetensors"
CHECKPOINT = "checkpoint.safetensors"
METRICS = "metrics.jsonl"
ENCODER = "encoder"
TENSORBOARD = "tensorboard"
_OUTPUTS = (CHECKPOINT, WEIGHTS, METRICS, ENCODER, TENSORBOARD)


@dataclass(frozen=True)
class Run:
    path: Path
    record: dict[str, Any]

    @classmethod
    def open(cls, path: str | Path) -> "Run":
        file = Path(path) / RECORD
        if not file.is_file():
            raise InputError(f"{path}: not a run folder: it has no {RECORD}")
        record = read_json(file)
        check_format(record, file, FORMAT_VERSION, ("preset", "settings", "version", "modules"))
        unknown = [module for module in record["modules"] if module not in MODULES]
        if unknown and record["settings"].get("model") != "mtmsn":
            origin = record.get("outside", {}).get("module", {}).get(unknown[0])
            advice = f"add --module {origin}" if origin else "upgrade it"
            raise InputError(f"{file}: this release has no module '{unknown[0]}'; {advice}")
        return cls(Path(path), record)

    @classmethod
    def plan(cls, path: Path, preset: str, settings: Settings, version: Version) -> "Run":
        """A run that is not on disk until it is saved."""
        record = {
            "format_version": FORMAT_VERSION,
            "preset": preset,
            "settings": asdict(settings),
            "version": {"id": version.id, "path": str(version.path.resolve())},
            "modules": list(MODULES),
        }
        return cls(path, record)

    @property
    def settings(self) -> Settings:
        try:
            return Settings().updated(FORMAT_1_SETTINGS | self.record["settings"])
        except InputError as error:
            raise InputError(f"{self.path / RECORD}: {error}") from error

    @property
    def finished(self) -> bool:
        return "result" in self.record

    def save(self, **facts: Any) -> None:
        self.record.update(facts)
        write_json(self.path / RECORD, self.record)

    def version(self, artifacts: str | Path = "artifacts") -> Version:
        """The version it was trained on: where it then lay, or else by id in `artifacts`."""
        stored = self.record["version"]
        if Path(stored["path"]).is_dir():
            version = Version.open(stored["path"])
            if version.id == stored["id"]:
                return version
        try:
            return Version.open(stored["id"], artifacts)
        except InputError as error:
            raise InputError(
                f"{self.path}: its version is no longer at {stored['path']}; name a copy with "
                f"--artifact ({error})"
            ) from error

    @property
    def weights_file(self) -> Path:
        if not (self.path / WEIGHTS).is_file():
            advice = (
                "train it again with --overwrite" if self.finished else "continue with --resume"
            )
            raise InputError(f"{self.path}: has no {WEIGHTS}; {advice}")
        return self.path / WEIGHTS

    def as_start(self) -> dict[str, str]:
        """What a run that starts from this one's weights records of it."""
        return {"path": str(self.path.resolve()), "sha256": cached_sha256(self.weights_file)}

    def start(self) -> "Run | None":
        """The run whose weights this one starts from, if any."""
        if "init" not in self.record:
            return None
        earlier = Run.open(self.record["init"]["path"])
        if earlier.as_start() != self.record["init"]:
            raise InputError(
                f"{earlier.weights_file}: has changed since {self.path} was started from it; "
                "start again with --overwrite"
            )
        return earlier

    def network(self, device: str = "auto") -> "Network":
        """The trained network, ready to predict."""
        weights_file = self.weights_file
        from model.core.pretrained.devices import pick_device
        from model.weights import load_weights

        network = self.blank_network()
        load_weights(network, weights_file)
        return network.to(pick_device(device)).eval()

    def blank_network(self, settings: Settings | None = None) -> "Network":
        """The run's encoder, tokenizer and modules, without its weights."""
        for name in ("config.json", "tokenizer.json"):
            if not (self.path / ENCODER / name).is_file():
                raise InputError(f"{self.path / ENCODER}: damaged: it has no {name}")
        from model.networks import build_network, outside_code

        self.check_outside_code("module", outside_code())
        return build_network(settings or self.settings, self.path / ENCODER, self.record["modules"])

    def check_outside_code(self, kind: str, imported: dict[str, dict[str, str]]) -> None:
        """A user's module or term may replace ours, so a forgotten import could pass unseen."""
        then, now = self.record.get("outside", imported)[kind], imported[kind]
        for name in sorted(then.keys() ^ now.keys()) if self.settings.model == "nmn" else ():
            if name in then:
                raise InputError(
                    f"{self.path}: has its own {kind} '{name}'; add --module {then[name]}"
                )
            if kind == "term" or name in self.record["modules"]:
                raise InputError(
                    f"{self.path}: was trained without the {kind} '{name}' of {now[name]}"
                )


def foreign_files(path: Path) -> list[str]:
    """What a new run would overwrite, in a folder that holds no run."""
    taken = [name for name in _OUTPUTS if os.path.lexists(path / name)]
    return [] if (path / RECORD).exists() else taken


def clear_outputs(path: Path) -> None:
    """Delete what a run wrote, apart from its record, and leave anything else in the folder."""
    for name in _OUTPUTS:
        if (path / name).is_dir():
            shutil.rmtree(path / name)
        else:
            (path / name).unlink(missing_ok=True)
