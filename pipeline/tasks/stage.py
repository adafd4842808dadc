"""What all stages share: a fingerprinted output folder, written atomically."""

import shlex
import sys
import uuid
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import luigi
from luigi.task_register import Register

from model.core.errors import InputError
from model.core.files import digest
from model.core.input.drop import SetAside
from model.core.output.terminal import format_table, printable, warn
from model.core.pretrained.devices import describe_device, pick_device
from model.core.pretrained.hub import hub_revision, model_revision
from model.core.tables import read_table, to_rows, to_table, write_table
from pipeline import config
from pipeline.sources.datafile import DataFile
from pipeline.store.builds import reserve
from pipeline.store.outputs import is_built, new_folder, read_record, stage_folder, write_record
from pipeline.tasks.identities import model_identity, own_code
from pipeline.tasks.parameters import all_settings, paths
from pipeline.tasks.workers import WorkerTask

Row = TypeVar("Row")
Parent = TypeVar("Parent", bound="Stage")
Counts = dict[str, Any]

SHOWN_SET_ASIDE = 5

# A task's identity depends on files and upstream settings, which Luigi's cache cannot see.
Register.disable_instance_cache()


class Command(WorkerTask):
    """A task that, when it is the one asked for, runs every time: it has something to print."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.artifacts = Path(paths().artifacts)
        self.checked = self.has_run = False

    def upstream(self) -> list["Stage"]:
        """The stages whose outputs this one reads."""
        return []

    @cached_property
    def parents(self) -> list["Stage"]:
        return self.upstream()

    def parent(self, kind: type[Parent]) -> Parent:
        return next(stage for stage in self.parents if isinstance(stage, kind))

    def ancestors(self) -> list["Stage"]:
        """All stages above this one, each after those it needs."""
        found = {s.task_family: s for p in self.parents for s in (*p.ancestors(), p)}
        return list(found.values())

    def preflight(self) -> None:
        """Fail on bad input now: Luigi would finish every other stage before it gave up."""
        if self.checked:
            return
        self.checked = True
        try:
            config.check()
            stages = [stage for stage in (*self.ancestors(), self) if isinstance(stage, Stage)]
            for stage in stages:
                if not is_built(stage.folder):
                    stage.check()
            reserve(self.artifacts, (stage.fingerprint for stage in stages))
        except (InputError, OSError) as error:
            raise SystemExit(f"ERROR: {printable(error)}") from None

    def __hash__(self) -> int:
        return hash(self.task_id)


class Stage(Command):
    """A cached step. Subclasses declare settings and inputs, and write files in `build`."""

    code_version: ClassVar[int] = 1  # raise it when the same inputs would give another output
    serves: ClassVar[str | None] = None  # the pair source that it runs for, if only one
    libraries: ClassVar[tuple[str, ...]] = ()  # whose versions the manifest records

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.recipe = self._recipe()
        self.fingerprint = digest([self.task_family, self.recipe])[:16]
        self.folder = stage_folder(self.artifacts, self.task_family, self.fingerprint)
        self.asked_for = config.given_flags().get("root_task") == self.task_family
        # The central scheduler knows a task by its id alone, and runs no id twice.
        suffix = f"_{uuid.uuid4().hex[:8]}" if self.asked_for else ""
        self.task_id = f"{self.task_family}_{self.fingerprint}{suffix}"

    def settings(self) -> dict[str, Any]:
        """The settings that can change the output."""
        return {name: getattr(self, name) for name in self.get_param_names()}

    def files(self) -> dict[str, list[DataFile]]:
        """The input files, by role."""
        return {}

    def models(self) -> list[str]:
        """The pretrained models, each a hub name or a folder."""
        return []

    def optional_models(self) -> dict[str, str]:
        """Those of `models` that can be left out, each with the setting that does so."""
        return {}

    def other_inputs(self) -> dict[str, Any]:
        """Whatever else the output depends on, as JSON."""
        return {}

    def check(self) -> None:
        """Raise InputError if `build` is bound to fail. Quick, apart from downloads."""
        for name in self.models():
            try:
                in_another_process(model_revision, name)
            except InputError as error:
                if setting := self.optional_models().get(name):
                    raise InputError(f"{error}; to do without it, set {setting}") from error
                raise
        if getattr(self, "device", "auto") not in ("auto", "cpu"):
            in_another_process(pick_device, self.device)

    def build(self, folder: Path) -> Counts:
        raise NotImplementedError

    def announce_device(self) -> None:
        """For a stage that is about to run a model in this process."""
        if name := getattr(self, "device", None):
            _announce(self.task_family, name)

    def read(self, name: str, row_type: type[Row]) -> list[Row]:
        return to_rows(row_type, read_table(self.folder / f"{name}.parquet"))

    def requires(self) -> list[luigi.Task]:
        if self.asked_for:
            self.preflight()
        return [] if is_built(self.folder) else self.prerequisites()

    def prerequisites(self) -> list[luigi.Task]:
        return list(self.parents)

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(self.folder)

    def complete(self) -> bool:
        return is_built(self.folder) and (self.has_run or not self.asked_for)

    def run(self) -> None:
        if not is_built(self.folder):
            self.store()
        self.has_run = True
        if self.asked_for:
            print(f"{self.task_family} {self.fingerprint} in {self.folder}")
            print(format_table(["count", "value"], read_record(self.folder)["counts"].items()))
            print(f"Publish it with:\n  {self._publish_command()}")

    def store(self, replace: bool = False) -> None:
        print(f"Building {self.task_family}", file=sys.stderr)
        with new_folder(self.folder, lambda old: not replace and is_built(old)) as folder:
            counts = self.build(folder)
            if self._recipe() != self.recipe:
                raise InputError(f"{self.task_family}: an input changed while it ran; run it again")
            record = {
                "stage": self.task_family,
                "recipe": self.recipe,
                "counts": counts,
                "inputs": describe_inputs(self.files()),
                "models": {name: hub_revision(name) for name in self.models()},
                "libraries": {name: metadata.version(name) for name in self.libraries},
            }
            write_record(folder, record)

    def _recipe(self) -> dict[str, Any]:
        """Everything that the output depends on."""
        inputs: dict[str, Any] = {
            role: [file.sha256 for file in files] for role, files in self.files().items()
        }
        inputs |= {name: model_identity(name, self.artifacts) for name in self.models()}
        if code := own_code(*(base.__module__ for base in type(self).__mro__)):
            inputs["your own code"] = code
        return {
            "code_version": self.code_version,
            "settings": self.settings(),
            "inputs": inputs | self.other_inputs(),
            "upstream": {parent.task_family: parent.fingerprint for parent in self.parents},
        }

    def _publish_command(self) -> str:
        """This run's command line, restated for PairingDataset."""
        given = config.given_flags()
        flags = {config.flag(*name): given["_".join(name)] for name in all_settings()}
        for key, _ in self.get_params():
            flags |= {config.flag(self.task_family, key): given[key]} if given[key] else {}
        sources = Register.get_task_cls("PairingDataset")().sources
        if self.serves and self.serves not in sources:
            flags["--PairingDataset-sources"] = ",".join([*sources, self.serves])
        words = [word for pair in flags.items() if pair[1] is not None for word in pair]
        module = given["core_module"] or "pipeline"
        return shlex.join(["luigi", "--module", module, "PairingDataset", *words])


def describe_inputs(files: dict[str, list[DataFile]]) -> list[dict[str, str | None]]:
    """As a manifest lists them."""
    return [
        {"role": role, "file": file.path.name, "sha256": file.sha256, "licence": file.licence}
        for role in files
        for file in files[role]
    ]


def in_another_process(check: Callable[[str], object], name: str) -> None:
    """For a check that may use torch, after which workers forked from this process would hang."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(check, name).result()


@cache  # once a process, however many shards it runs
def _announce(family: str, device_name: str) -> None:
    print(f"{family} runs on {describe_device(pick_device(device_name))}", file=sys.stderr)


def write(folder: Path, name: str, row_type: type[Row], rows: Iterable[Row]) -> None:
    write_table(folder / f"{name}.parquet", to_table(row_type, rows))


def write_set_aside(folder: Path, records: list[SetAside]) -> Counts:
    """Keep the records that a stage could not use, show the first few, and count them."""
    write(folder, "set_aside", SetAside, records)
    for record in records[:SHOWN_SET_ASIDE]:
        warn(record)
    if len(records) > SHOWN_SET_ASIDE:
        warn(f"{len(records) - SHOWN_SET_ASIDE:,} more were set aside")
    return dict(Counter(f"set_aside.{record.reason}" for record in records))
