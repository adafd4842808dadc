"""The exceptions that end a command without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Something the user can mend. The message names the file, the place and the cause."""


class Terminated(KeyboardInterrupt):
    """SIGTERM came, and the work was saved. Whatever handles Ctrl-C handles this."""

    status = 143  # as a shell reports that signal


def suggest(word: str, known: Iterable[str]) -> str:
    """The tail of a message about an unknown name: the nearest known one, or all of them."""
    names = {name.lower(): name for name in sorted(known)}
    nearest = get_close_matches(word.lower(), names, n=1)
    if nearest:
        return f"did you mean '{names[nearest[0]]}'?"
    return f"choose from {', '.join(names.values())}"


def first_line(error: BaseException) -> str:
    """A library's message, cut to fit in one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
