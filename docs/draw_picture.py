"""Redraw the README's picture: python docs/draw_picture.py RUN [RUN]. Needs Chromium or Chrome."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from model.evaluation.page import explanation_page
from paired_nmn import load_run
from pipeline.sources.catalog import SAMPLE

PASSAGE, QUESTION = "game_13", "How many yards was the longest field goal?"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("runs", nargs="+", type=Path, help="without pairs, then with them")
parser.add_argument("--out", type=Path, default=Path(__file__).with_name("explain.png"))
parser.add_argument("--height", type=int, default=900)
args = parser.parse_args()
browser = next(filter(shutil.which, ("chromium", "chromium-browser", "google-chrome")), None)
if not browser:
    parser.error("no Chromium or Chrome is on the PATH")

passage = json.loads((SAMPLE / "drop" / "drop_dataset_dev.json").read_bytes())[PASSAGE]["passage"]
explained = []
for path in args.runs:
    answerer = load_run(path)
    named = replace(answerer.run, path=Path("runs", path.resolve().name))  # hides the real folder
    explained.append((named, answerer.ask(passage, QUESTION)))

with tempfile.TemporaryDirectory() as folder:
    page = Path(folder, "page.html")
    page.write_text(explanation_page(explained), encoding="utf-8")
    flags = "--headless --hide-scrollbars --disable-background-networking --no-first-run".split()
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    flags += [f"--user-data-dir={folder}/profile", f"--window-size=1200,{args.height}"]
    command = [browser, *flags, f"--screenshot={args.out.resolve()}", page.as_uri()]
    subprocess.run(command, check=True, capture_output=True)
print(f"Wrote {args.out}")
