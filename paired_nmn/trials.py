"""The rows that tell what pairs are worth, and training such runs resumably and side by side."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from model.core.errors import InputError, Terminated, first_line
from model.core.files import cached_sha256, digest
from model.core.output.terminal import warn
from model.core.pretrained.hub import hub_revision
from model.core.versions import Version
from model.runs import RECORD, Run
from model.training.request import ADJUSTABLE, Request, make_request

Changes = dict[str, Any]  # to a preset's settings
Result = TypeVar("Result")

NONE, UNTIED, ALL = "none", "untied", "all"
# The second has all that partners bring, except for the paired loss.
ROWS: dict[str, Changes] = {NONE: {"pairs": "none"}, UNTIED: {"pair_weight": 0}, ALL: {}}
LOG = "train.log"


def trained(
    out: Path, version: Version, preset: str, changes: Changes, device: str, watch: Any = None
) -> Run:
    """The finished run in `out`. It is started or continued first, if it needs to be."""
    from model.launch import train

    request = make_request(out, str(version.path), preset=preset, changes=changes, resume=True)
    if not request.run.finished:
        train(request, device, watch)
    return request.run


def exact_request(
    out: Path,
    version: Version,
    preset: str | None,
    changes: Changes,
    overwrite: bool,
    init: str | Path | None,
) -> Request:
    """Continue the run in `out` if it is the very one asked for. `overwrite` replaces another."""
    from model.networks import outside_code

    def facts(run: Run) -> dict[str, Any]:
        code = run.record.get("outside", outside_code())
        start = {"preset": run.record["preset"], "init": run.record.get("init"), "--module": code}
        known = run.recipe | start | run.record.get("contents", contents)
        return {name: value for name, value in known.items() if name not in ADJUSTABLE}

    request = partial(make_request, out, str(version.path), preset=preset, changes=changes)
    fresh = request(overwrite=True, init=init)
    contents = _contents(fresh.run, outside_code())
    then, now = facts(Run.open(out) if (out / RECORD).exists() else fresh.run), facts(fresh.run)
    if not (changed := next((name for name in now if then.get(name) != now[name]), None)):
        fresh = request(resume=True, init=init)
    elif not overwrite:
        raise InputError(
            f"{out}: was started with {changed} {then.get(changed)}, not {now[changed]}; "
            "choose another --out, or add --overwrite to replace such runs"
        )
    fresh.run.record["contents"] = contents
    return fresh


def _contents(run: Run, outside: dict[str, dict[str, str]]) -> dict[str, str]:
    """What stands behind the names of a run's pretrained models, and of a user's modules."""
    names = [] if "init" in run.record else [run.settings.encoder, run.settings.reader_name]
    found = {
        name: hub_revision(name) or digest(list(map(cached_sha256, files)))[:8]
        for name in names
        if name != "none"
        for files in [sorted(filter(Path.is_file, Path(name).glob("*")))]
    }
    # Not a calling script, which changes with every argument of the call.
    for origin in {name for named in outside.values() for name in named.values()} - {"__main__"}:
        if file := getattr(sys.modules.get(origin), "__file__", None):
            found[origin] = cached_sha256(Path(file))[:8]
    return {f"{name} at hash": found[name] for name in sorted(found)}


@contextmanager
def logged(folder: Path) -> Iterator[None]:
    """Send all that is printed to a run's log."""
    folder.mkdir(parents=True, exist_ok=True)
    with (
        (folder / LOG).open("a", buffering=1, encoding="utf-8") as log,
        redirect_stdout(log),
        redirect_stderr(log),
    ):
        yield


def side_by_side(jobs: Mapping[str, Callable[[], Result]], workers: int) -> dict[str, Result]:
    """Each job's result, by its name. One that fails does not stop the others."""
    if workers < 1:
        raise InputError(f"--jobs {workers}: expected 1 or more")
    results = {}
    for name, job in _in_workers(jobs, workers) if workers > 1 else jobs.items():
        try:
            results[name] = job()
        except BrokenProcessPool:
            warn(f"{name}: its process was killed, perhaps for lack of memory")
        except Exception as error:
            if not isinstance(error, InputError | OSError):
                traceback.print_exception(error)
            warn(f"{name}: {first_line(error)}")
    if failed := [name for name in jobs if name not in results]:
        raise InputError(f"{len(failed)} of {len(jobs)} runs failed: {', '.join(failed)}")
    return {name: results[name] for name in jobs}


def _in_workers(
    jobs: Mapping[str, Callable[[], Result]], workers: int
) -> Iterator[tuple[str, Callable[[], Result]]]:
    """Each job as it ends. A worker has a pool to itself, since its death breaks a whole one."""
    waiting = deque(jobs)
    running: dict[Future[Result], tuple[str, ProcessPoolExecutor]] = {}
    while waiting or running:
        pool = None
        if len(running) == workers or not waiting:
            ended = wait(running, return_when=FIRST_COMPLETED).done.pop()
            name, pool = running.pop(ended)
            yield name, ended.result
            if not waiting or isinstance(ended.exception(), BrokenProcessPool):
                pool.shutdown()
                continue
        # Spawned, since torch does not survive a fork; and reused, since importing it is slow.
        pool = pool or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_worker)
        name = waiting.popleft()
        running[pool.submit(_in_worker, jobs[name])] = name, pool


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
        os._exit(Terminated.status)  # or the command would take it for its own Ctrl-C
