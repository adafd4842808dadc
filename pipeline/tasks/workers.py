"""What Luigi's workers lack: our settings, the command line, and an end after a failure."""

import os
import signal
import sys
from typing import Any

import luigi
from luigi.cmdline_parser import CmdlineParser

from model.core.errors import InputError
from pipeline import config


class WorkerTask(luigi.Task):
    """The base of all our tasks."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        config.load()
        super().__init__(*args, **kwargs)
        self.worker_pid = os.getpid()

    def on_failure(self, exception: BaseException) -> str:
        """Take no more work. Luigi would run on, and under luigid never give up."""
        if callable(signal.getsignal(signal.SIGUSR1)):  # Luigi's signal for that, if it listens
            os.kill(self.worker_pid, signal.SIGUSR1)
        return super().on_failure(exception)

    # These take the command line to a process that is spawned, as on macOS, and not forked.
    def __getstate__(self) -> tuple[dict[str, Any], CmdlineParser | None]:
        return self.__dict__, CmdlineParser.get_instance()

    def __setstate__(self, state: tuple[dict[str, Any], CmdlineParser | None]) -> None:
        attributes, CmdlineParser._instance = state
        self.__dict__.update(attributes)
        config.load()


@WorkerTask.event_handler(luigi.Event.PROCESS_FAILURE)
def _report_killed_worker(task: WorkerTask, message: str) -> None:
    """Luigi logs this below the level that is shown, and does not count it as a failure."""
    error = InputError(
        f"{message}. If it ran out of memory, lower --workers; "
        "the same command continues from the finished stages and shards"
    )
    print(f"ERROR: {error}", file=sys.stderr)
    task.on_failure(error)
