import sys

from paired_nmn.cli import main

sys.exit(main())
