"""How both command lines end."""

import argparse
import os
import sys

from model.core.errors import InputError
from model.core.report import printable


def run_command(args: argparse.Namespace) -> int:
    """Call `args.action` and return the exit status. What a user can mend takes one line."""
    try:
        args.action(args)
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`; Python would fail again flushing at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError) as error:
        print(f"ERROR: {printable(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
