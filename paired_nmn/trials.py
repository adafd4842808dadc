"""The rows that tell what pairs are worth, and training such runs resumably and side by side."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from model.core.errors import InputError, Terminated, first_line
from model.core.output.terminal import warn
from model.core.versions import Version
from model.runs import Run
from model.training.request import make_request

Changes = dict[str, Any]  # to a preset's settings
Result = TypeVar("Result")

NONE, UNTIED, ALL = "none", "untied", "all"
# The second has all that partners bring, except for the paired loss.
ROWS: dict[str, Changes] = {NONE: {"pairs": "none"}, UNTIED: {"pair_weight": 0}, ALL: {}}


def trained(out: Path, version: Version, preset: str, changes: Changes, device: str) -> Run:
    """The finished run in `out`. It is started or continued first, if it needs to be."""
    from model.launch import train

    request = make_request(out, str(version.path), preset=preset, changes=changes, resume=True)
    if not request.run.finished:
        train(request, device)
    return request.run


def side_by_side(jobs: Mapping[str, Callable[[], Result]], workers: int) -> dict[str, Result]:
    """Each job's result, by its name. One that fails does not stop the others."""
    if workers < 1:
        raise InputError(f"--jobs {workers}: expected 1 or more")
    results = {}
    # Spawned, since torch does not survive a fork; and reused, since importing it is slow.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        if workers > 1:
            jobs = {name: pool.submit(_in_worker, job).result for name, job in jobs.items()}
        for name, job in jobs.items():
            try:
                results[name] = job()
            except Exception as error:
                if not isinstance(error, InputError | OSError):
                    traceback.print_exception(error)
                warn(f"{name}: {first_line(error)}")
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if failed := [name for name in jobs if name not in results]:
        raise InputError(f"{len(failed)} of {len(jobs)} runs failed: {', '.join(failed)}")
    return results


def _start_worker() -> None:
    os.environ.update(OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker would outlive a killed command, and keep its run's folder locked."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)  # so that a trainer saves first


def _in_worker(job: Callable[[], Result]) -> Result:
    try:
        return job()
    except KeyboardInterrupt:  # also SIGTERM, after saving
        os._exit(Terminated.status)  # or the pool would hand this worker the next job
