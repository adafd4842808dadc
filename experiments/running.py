"""Training and scoring planned runs in worker processes. Nothing here needs the pipeline."""

import multiprocessing
import os
import shlex
import signal
import threading
import traceback
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from experiments.plan import Planned
from experiments.results import Line, Results
from model.core.errors import InputError, Terminated, first_line, suggest
from model.core.files import digest, read_json, write_json
from model.core.output.terminal import warn
from model.core.versions import Version, tags
from model.settings import PRESETS
from model.training.request import make_request

LOG = "train.log"


@dataclass(frozen=True)
class Job:
    """A planned run, as this machine will do it."""

    planned: Planned
    version: Path
    changes: dict[str, Any]
    shown: dict[str, Any]  # `changes`, without this machine's paths
    folder: Path
    validation_only: bool

    @property
    def result(self) -> Path:
        return self.folder / ("validation.json" if self.validation_only else "result.json")

    @property
    def command(self) -> str:
        run = self.planned
        words = ["python", "-m", "model", "train", "--artifact", run.version]
        words += ["--out", f"runs/{run.name}", "--preset", run.preset, "--set"]
        return shlex.join([*words, *(f"{key}={value}" for key, value in self.shown.items())])


def prepare(
    run: Planned,
    artifacts: Path,
    runs: Path,
    overrides: Mapping[str, Any],
    validation_only: bool = False,
) -> Job:
    if run.preset not in PRESETS:
        raise InputError(f"{run.name}: no preset '{run.preset}'; {suggest(run.preset, PRESETS)}")
    if run.version not in tags(artifacts):
        raise InputError(
            f"{artifacts}: has no version tagged '{run.version}', which {run.name} needs; "
            "build it with: python -m experiments versions --data DIR"
        )
    version = Version.open(run.version, artifacts)
    changes = {**run.settings, **overrides, "seed": run.seed}
    settings, shown = PRESETS[run.preset].updated(changes), dict(changes)
    if (encoder := Path(settings.encoder)).is_dir():
        # A folder called as the planned encoder is a copy of it.
        name = PRESETS[run.preset].updated(run.settings).encoder
        shown["encoder"] = name if encoder.name == name.split("/")[-1] else encoder.name
    # With other settings or data a run starts afresh, and leaves the earlier one alone.
    folder = runs / f"{run.name}-{digest([version.id, asdict(settings)])[:8]}"
    return Job(run, version.path, changes, shown, folder, validation_only)


def run_jobs(jobs: Sequence[Job], outputs: Sequence[Results], workers: int, device: str) -> None:
    """Record each run as soon as it ends. One that fails does not stop the others."""
    if workers > 1:
        os.environ.update(OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    failed = []
    # Spawned, since CUDA does not survive a fork; and reused, since importing torch is slow.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _end_with_parent)
    try:
        futures = {pool.submit(perform, job, device): job.planned.name for job in jobs}
        for future in as_completed(futures):
            if error := future.exception():
                if not isinstance(error, InputError | OSError):
                    traceback.print_exception(error)
                warn(f"{futures[future]}: {first_line(error)}")
                failed.append(futures[future])
                continue
            line, details = future.result()
            for results in outputs:
                results.add(line, details)
            print(f"Recorded {futures[future]}, after {line['minutes']} minutes", flush=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if failed:
        raise InputError(f"{len(failed)} of {len(jobs)} runs failed: {', '.join(sorted(failed))}")


def perform(job: Job, device: str) -> tuple[Line, dict[str, Any]]:
    """Do what is left of a job: training, from any checkpoint, and then scoring, once."""
    if not job.result.exists():
        job.folder.mkdir(parents=True, exist_ok=True)
        print(f"Running {job.planned.name}; see {job.folder / LOG}", flush=True)
        with (
            (job.folder / LOG).open("a", buffering=1, encoding="utf-8") as log,
            redirect_stdout(log),
            redirect_stderr(log),
        ):
            write_json(job.result, _train_and_score(job, device))
    line, details = read_json(job.result)
    return line, details


def _train_and_score(job: Job, device: str) -> tuple[Line, dict[str, Any]]:
    import torch

    from experiments.measure import measure
    from model.launch import train

    run = job.planned
    request = make_request(
        job.folder, str(job.version), preset=run.preset, changes=job.changes, resume=True
    )
    if not request.run.finished:
        try:
            train(request, device)
        except Terminated:
            os._exit(Terminated.status)  # or the pool would hand this worker the next job
    line, details = measure(request.run, request.version, device, run.scored, job.validation_only)
    torch.cuda.empty_cache()
    line |= {"experiment": run.experiment, "row": run.row, "preset": run.preset, "seed": run.seed}
    details["encoder"] = job.shown.get("encoder", details["encoder"])
    return line | {"command": job.command}, details


def _end_with_parent() -> None:
    """A worker would outlive a killed command, and keep its run's folder locked."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)  # so that a trainer saves first

    threading.Thread(target=watch, daemon=True).start()
