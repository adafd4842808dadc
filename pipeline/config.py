"""Loading tasks.cfg into Luigi, with the defaults that Luigi lacks."""

import configparser
import logging
import os
from functools import cache
from pathlib import Path
from typing import Any

import luigi.retcodes
from luigi.cmdline_parser import CmdlineParser
from luigi.task_register import Register

from model.core.errors import InputError, first_line, suggest
from model.core.output.terminal import printable

_FAILURES = ("task_failed", "missing_data", "not_run", "scheduling_error", "unhandled_exception")
_DEFAULTS = {
    "retcode": dict.fromkeys(_FAILURES, "1"),  # Luigi exits 0 after a failed task
    "core": {"log_level": "WARNING", "no_lock": "true"},
    "worker": {"check_complete_on_run": "true"},
}
_LOCAL = {"core": {"local_scheduler": "true"}}
# Under luigid a worker waits for the others' stages, and reports those they finished as not run.
_CENTRAL = {"worker": {"keep_alive": "true"}, "retcode": {"not_run": "0"}}
_SCHEDULER_KEYS = ("scheduler_host", "scheduler_port", "scheduler_url")
# Sections that Luigi reads without declaring a class for them.
_FREE_SECTIONS = ("resources", "logging", "task_history")


def config_path() -> Path:
    return Path(os.environ.get("LUIGI_CONFIG_PATH", "tasks.cfg"))


def flag(section: str, key: str) -> str:
    return f"--{section}-{key}".replace("_", "-")


def place(section: str, key: str, text: str) -> str:
    """Where a setting's value came from, for a message."""
    if load().get(section, key, fallback=None) == text:
        return f"{config_path()}: [{section}] {key}"
    return flag(section, key)


@cache
def load() -> configparser.ConfigParser:
    """Read the file and hand its settings to Luigi, when the first task is made."""
    path = config_path()
    file = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    file.optionxform = str  # type: ignore[assignment, method-assign]
    try:
        if path.exists() or "LUIGI_CONFIG_PATH" in os.environ:
            file.read_string(path.read_text(encoding="utf-8-sig"), str(path))
    except (configparser.Error, OSError, UnicodeError) as error:
        raise SystemExit(f"ERROR: {path}: {' '.join(str(error).split())}") from None
    config = luigi.configuration.get_config()
    for section in file.sections():
        for key, value in file.items(section):
            config.set(section, key, value.replace("%", "%%"))
    for defaults in (_CENTRAL if _names_a_scheduler(config) else _LOCAL, _DEFAULTS):
        for section, values in defaults.items():
            for key, value in values.items():
                if not config.has_option(section, key):
                    config.set(section, key, value)
    logging.getLogger("luigi-interface").addFilter(_OneLineErrors())
    return file


class retcode(luigi.retcodes.retcode):
    """The `luigi` command reads its exit codes before it makes any task, and offers no hook."""

    def __init__(self) -> None:
        load()
        super().__init__()


luigi.retcodes.retcode = retcode


def given_flags() -> dict[str, Any]:
    """What Luigi's command line holds, if there is one, by names such as `paths_data`."""
    command_line = CmdlineParser.get_instance()
    return vars(command_line.known_args) if command_line else {}


def check() -> None:
    """Refuse unknown sections and keys, which Luigi ignores, and bad values of idle stages."""
    file, known = load(), [*Register.task_names(), *_FREE_SECTIONS]
    for section in file.sections():
        if section not in known:
            raise InputError(
                f"{config_path()}: [{section}]: no such section; {suggest(section, known)}"
            )
        if section in _FREE_SECTIONS or Register.get_task_cls(section).__module__.startswith(
            "luigi"
        ):
            continue
        parameters = dict(Register.get_task_cls(section).get_params())
        for key, value in file.items(section):
            if key not in parameters:
                advice = suggest(key, parameters) if parameters else "this stage has none"
                raise InputError(f"{config_path()}: [{section}] {key}: no such setting; {advice}")
            if "${" not in value:
                parameters[key].parse(value)


def _names_a_scheduler(config: configparser.ConfigParser) -> bool:
    return any(
        config.has_option("core", key)
        or config.has_option("core", f"default_{key}")
        or given_flags().get(f"core_{key}")
        for key in _SCHEDULER_KEYS
    )


class _OneLineErrors(logging.Filter):
    """Print each fault that the user can mend once, and keep tracebacks for our own."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if not isinstance(error, InputError | OSError):
            return True
        record.msg, record.args, record.exc_info = printable(first_line(error)), (), None
        fresh = record.msg not in self.seen
        self.seen.add(record.msg)
        return fresh
