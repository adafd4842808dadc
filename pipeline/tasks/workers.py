"""What Luigi's worker processes lack: the command line, and a word when one is killed."""

import sys
from typing import Any

import luigi
from luigi.cmdline_parser import CmdlineParser

from model.core.errors import InputError


class SpawnableTask(luigi.Task):
    """Takes the command line to a worker that is spawned, as on macOS, and not forked."""

    def __getstate__(self) -> tuple[dict[str, Any], CmdlineParser | None]:
        return self.__dict__, CmdlineParser.get_instance()

    def __setstate__(self, state: tuple[dict[str, Any], CmdlineParser | None]) -> None:
        attributes, CmdlineParser._instance = state
        self.__dict__.update(attributes)


@luigi.Task.event_handler(luigi.Event.PROCESS_FAILURE)
def _report_killed_worker(task: luigi.Task, message: str) -> None:
    """Luigi logs this below the level that is shown, and does not count it as a failure."""
    error = InputError(
        f"{message}. If it ran out of memory, lower --workers; "
        "the same command continues from the finished stages and shards"
    )
    print(f"ERROR: {error}", file=sys.stderr)
    task.trigger_event(luigi.Event.FAILURE, task, error)
