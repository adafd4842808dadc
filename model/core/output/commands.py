"""What both command lines do around a command."""

import argparse
import os
import sys
from importlib import import_module

from model.core.errors import InputError, Terminated, first_line
from model.core.output.terminal import printable


def import_user_code(name: str) -> None:
    if "/" in name or name.endswith(".py"):
        raise InputError(f"--module {name}: give the name that Python imports, not a file's")
    try:
        import_module(name)
    except (ImportError, TypeError, ValueError) as error:
        raise InputError(f"--module {name}: {first_line(error)}") from error


def run_command(args: argparse.Namespace) -> int:
    """Call `args.action` and return the exit status. What a user can mend takes one line."""
    try:
        for name in getattr(args, "user_code", ()):
            import_user_code(name)
        args.action(args)
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`; Python would fail again flushing at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError) as error:
        print(f"ERROR: {printable(error)}", file=sys.stderr)
        return 1
    except Terminated:
        return Terminated.status
    except KeyboardInterrupt:
        return 130
    return 0
