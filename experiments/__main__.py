import sys

from experiments.cli import build_command

if __name__ == "__main__":  # worker processes import this file too
    sys.exit(build_command().main())
