"""A run's folder: everything needed to predict or resume, and nothing that executes."""

import os
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from model.core.errors import InputError
from model.core.files import cached_sha256, digest, read_json, write_json
from model.core.language import MODULES
from model.core.pretrained.hub import pinned_folder
from model.core.tables import TRAIN
from model.core.text import passage_identity
from model.core.versions import LATEST, MANIFEST, Version, check_format
from model.legacy.records import upgraded
from model.presets import modules_of
from model.settings import Settings

if TYPE_CHECKING:  # torch is imported only once a network is needed
    from torch import Tensor

    from model.base import BaseNetwork
    from model.networks import Parts

FORMAT_VERSION = 5
RECORD = "run.json"
WEIGHTS = "model.safetensors"
CHECKPOINT = "checkpoint.safetensors"
METRICS = "metrics.jsonl"
ENCODER = "encoder"
FROZEN = f"{ENCODER}/frozen.safetensors"
TRAINED_ON = "trained_on.json"
TENSORBOARD = "tensorboard"
_OUTPUTS = (CHECKPOINT, WEIGHTS, METRICS, ENCODER, TRAINED_ON, TENSORBOARD)
CALIBRATION = "calibration"  # in the weights' file; in a record, that of the first weights
STARTER = "starter"  # the name of the run that comes with the package
STARTER_FOLDER = Path(__file__).with_name(STARTER)

# By version id, the identities of the passages that were trained on; None where they are unknown.
TrainedOn = dict[str, list[str] | None]


@dataclass(frozen=True)
class Run:
    path: Path
    record: dict[str, Any]

    @classmethod
    def open(cls, path: str | Path) -> "Run":
        path = run_folder(path)
        file = path / RECORD
        if path.is_file():
            raise InputError(f"{path}: is a file, where a run's folder belongs")
        if not file.is_file():
            raise InputError(f"{path}: not a run folder: it has no {RECORD}")
        record = read_json(file)
        check_format(record, file, FORMAT_VERSION, ("preset", "settings", "version", "modules"))
        if record["format_version"] < FORMAT_VERSION:
            record = upgraded(record, file.parent / ENCODER / "reader")
        if unknown := [module for module in record["modules"] if module not in MODULES]:
            origin = record.get("outside", {}).get("module", {}).get(unknown[0])
            advice = f"add --module {origin}" if origin else "upgrade it"
            raise InputError(f"{file}: this release has no module '{unknown[0]}'; {advice}")
        return cls(path, record)

    @classmethod
    def plan(cls, path: Path, preset: str, settings: Settings, version: Version) -> "Run":
        """A run that is not on disk until it is saved."""
        record = {
            "format_version": FORMAT_VERSION,
            "preset": preset,
            "settings": asdict(settings),
            "version": {"id": version.id, "path": str(version.path.resolve())},
            "modules": modules_of(settings),
        }
        return cls(path, record)

    @property
    def name(self) -> str:
        return STARTER if self.path == STARTER_FOLDER else str(self.path)

    @property
    def pinned(self) -> dict[str, list[str]]:
        """In place of an `encoder` folder, the hub name and commit of its encoder and reader."""
        return self.record.get("pinned", {})

    @property
    def settings(self) -> Settings:
        try:
            return Settings().updated(self.record["settings"])
        except InputError as error:
            raise InputError(f"{self.path / RECORD}: {error}") from error

    @property
    def finished(self) -> bool:
        return "result" in self.record

    @property
    def recipe(self) -> dict[str, Any]:
        """What runs have in common if they differ only in seed."""
        init = self.record.get("init", {})
        return asdict(self.settings) | {
            "version": self.record["version"]["id"],
            "legacy": self.record.get("legacy") and digest(self.record["legacy"])[:8],
            "init": init.get("recipe") or init.get("sha256", "none")[:8],
            "seed": None,
        }

    def save(self, **facts: Any) -> None:
        self.record.update(facts)
        write_json(self.path / RECORD, self.record)

    def version(
        self, artifacts: str | Path = "artifacts", other: str | Path | None = None
    ) -> Version:
        """`other`, or else the version that it was trained on: where it then lay, or by its id."""
        if other or self.pinned:  # the starter's own version is not distributed
            return Version.open(other or LATEST, artifacts)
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
        return {
            "path": str(self.path.resolve()),
            "sha256": cached_sha256(self.weights_file),
            "recipe": digest([self.recipe, self.finished])[:8],
        }

    def start(self) -> "Run | None":
        """The run whose weights this one starts from, if any."""
        if "init" not in self.record:
            return None
        earlier = Run.open(self.record["init"]["path"])
        if earlier.as_start()["sha256"] != self.record["init"]["sha256"]:
            raise InputError(
                f"{earlier.weights_file}: has changed since {self.path} was started from it; "
                "start again with --overwrite"
            )
        return earlier

    def trained_on(self, at_hand: Version | None = None) -> TrainedOn:
        """By this run and those that it started from. Before format 4, their versions must tell."""
        if (self.path / TRAINED_ON).is_file():
            return read_json(self.path / TRAINED_ON)
        own = self.record["version"]["id"]
        artifacts = at_hand.path.parent.parent if at_hand else "artifacts"
        found: TrainedOn = {own: None}
        with suppress(InputError):
            version = at_hand if at_hand and at_hand.id == own else self.version(artifacts)
            texts = version.passages()
            taught = {q.passage_id for q in version.questions() if q.split == TRAIN}
            found[own] = sorted(passage_identity(texts[key]) for key in taught)
        try:
            earlier = self.start()
        except InputError:
            return found | {self.record["init"]["path"]: None}
        return (earlier.trained_on(at_hand) if earlier else {}) | found

    def parts(self) -> "Parts":
        if "legacy" in self.record:
            from model.legacy.parts import stored_parts

            return stored_parts(self.settings, self.record["legacy"])
        from model.parts import parts_of

        return parts_of(self.settings)

    def network(self, device: str = "auto") -> "BaseNetwork":
        """The trained network, ready to predict."""
        from model.core.pretrained.devices import own_random_numbers, pick_device

        with own_random_numbers():
            network = self.fill(self.blank_network())
        return network.to(pick_device(device)).eval()

    def blank_network(self, parts: "Parts | None" = None) -> "BaseNetwork":
        """The run's encoder, tokenizer, reader and modules, without its weights."""
        from model.networks import outside_code

        self.check_outside_code("module", outside_code())
        parts = parts or self.parts()
        if self.pinned:
            folders: Any = {role: str(pinned_folder(*model)) for role, model in self.pinned.items()}
            pretrained = type(parts)(replace(parts.settings, **folders))
            return pretrained.network(None, self.record["modules"])
        for name in ("config.json", "tokenizer.json"):
            if not (self.path / ENCODER / name).is_file():
                raise InputError(f"{self.path / ENCODER}: damaged: it has no {name}")
        for name, sha256 in self.record.get("files", {}).items():
            if not (self.path / name).is_file() or cached_sha256(self.path / name) != sha256:
                raise InputError(
                    f"{self.path / name}: damaged: is missing, or differs from its hash"
                )
        return parts.network(self.path / ENCODER, self.record["modules"])

    def fill(self, network: "BaseNetwork") -> "BaseNetwork":
        """Give a network the run's chosen weights."""
        from model.weights import fill_network, read_tensors

        chosen, note = read_tensors(self.weights_file)
        network.calibration = note.get(CALIBRATION)
        pretrained = network.encoder.state_dict(prefix="encoder.") if self.pinned else {}
        fill_network(network, pretrained | self.frozen_weights() | chosen, self.weights_file)
        return network

    def frozen_weights(self) -> dict[str, "Tensor"]:
        """Before format 4, they were in the same file as the trained ones."""
        from model.weights import read_tensors

        return read_tensors(self.path / FROZEN)[0] if (self.path / FROZEN).exists() else {}

    def check_outside_code(self, kind: str, imported: dict[str, dict[str, str]]) -> None:
        """A user's module or term may replace ours, so a forgotten import could pass unseen."""
        then, now = self.record.get("outside", imported)[kind], imported[kind]
        for name in sorted(then.keys() ^ now.keys()) if self.record["modules"] else ():
            if name in then:
                raise InputError(
                    f"{self.path}: has its own {kind} '{name}'; add --module {then[name]}"
                )
            if kind == "term" or name in self.record["modules"]:
                raise InputError(
                    f"{self.path}: was trained without the {kind} '{name}' of {now[name]}"
                )


def run_folder(name: str | Path) -> Path:
    """A user's own run called "starter" wins over ours."""
    ours = str(name) == STARTER and not Path(STARTER, RECORD).exists()
    return STARTER_FOLDER if ours else Path(name)


def check_not_stored(path: Path) -> None:
    """Refuse a place that belongs to a version or to a run. Beside a run's files is fine."""
    for place in (path, path.resolve(), *path.resolve().parents):
        if (place / MANIFEST).is_file() and (place / "questions.parquet").is_file():
            raise InputError(f"{path}: is in a version, which never changes; choose another place")
        own = place.name.lower() in (RECORD, *_OUTPUTS) and (place.parent / RECORD).is_file()
        if own or place == STARTER_FOLDER.resolve():
            raise InputError(f"{path}: is a run's own place; choose another")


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
