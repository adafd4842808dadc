"""Redraw the README's picture from a page of `explain --html`. Needs Chromium or Chrome."""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("page", type=Path, help="as `explain --html` wrote it")
parser.add_argument("--out", type=Path, default=Path(__file__).with_name("explain.png"))
parser.add_argument("--height", type=int, default=735)
args = parser.parse_args()
browser = next(filter(shutil.which, ("chromium", "chromium-browser", "google-chrome")), None)
if not browser:
    parser.error("no Chromium or Chrome is on the PATH")
if not args.page.is_file():
    parser.error(f"{args.page}: no such file")

with tempfile.TemporaryDirectory() as profile:
    flags = "--headless --hide-scrollbars --disable-background-networking --no-first-run".split()
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    flags += [f"--user-data-dir={profile}", f"--window-size=1240,{args.height}"]
    command = [browser, *flags, f"--screenshot={args.out.resolve()}", args.page.resolve().as_uri()]
    subprocess.run(command, check=True, capture_output=True)
print(f"Wrote {args.out}")
