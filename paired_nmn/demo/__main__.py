import sys

from paired_nmn.demo.cli import main

if __name__ == "__main__":  # the training processes import this module too
    sys.exit(main())
