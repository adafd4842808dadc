"""A user's first commands, with empty caches, in this checkout and in another.

Each checkout builds its own version with template pairs, trains `quick` on it, and answers its
validation questions. Pretrained models should be downloaded already.
"""

import json
import os
import subprocess
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.costs import cost
from benchmarks.frame import Benchmark, Figures
from model.core.files import read_json
from model.core.tables import VALIDATION
from model.core.versions import LATEST, Version
from model.evaluation.scores import asked_questions
from pipeline.sources.catalog import SAMPLE

COMMANDS = {
    "train": "train --out run",
    "predict": "predict run questions.jsonl --out answers.json",
    "evaluate": "evaluate run --html errors.html --json",
}


def paired_nmn(checkout: Path, folder: Path, *words: str) -> Figures:
    """What it prints is left in a file that is named after the command."""
    with TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONPATH": str(checkout), "PAIRED_NMN_CACHE": cache}
        return cost(partial(_run, folder, environment, words))


def _run(folder: Path, environment: dict[str, str], words: tuple[str, ...]) -> None:
    with (folder / f"{words[0]}.out").open("w") as printed:
        command = [sys.executable, "-m", "paired_nmn", *words]
        subprocess.run(command, cwd=folder, env=environment, stdout=printed, check=True)


def write_validation(folder: Path) -> None:
    version = Version.open(LATEST, folder / "artifacts")
    passages = version.passages()
    rows = (
        {"id": q.question_id, "passage": passages[q.passage_id], "question": q.question}
        for q in asked_questions(version.questions(), VALIDATION)
    )
    (folder / "questions.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def first_commands(checkout: Path, data: Path) -> Figures:
    with TemporaryDirectory() as name:
        run = partial(paired_nmn, checkout.resolve(), folder := Path(name))
        run("build", f"--paths-data={data.resolve()}", "--sources=template")
        write_validation(folder)
        figures: Figures = {key: run(*command.split()) for key, command in COMMANDS.items()}
        figures["updates"] = read_json(folder / "run" / "run.json")["result"]["step"]
        figures["validation"] = read_json(folder / "evaluate.out")["all"]
    print(checkout, figures)
    return figures


def measure(args: Namespace) -> Figures:
    other = first_commands(args.against, args.data)
    this = first_commands(Path(__file__).parents[1], args.data)
    seconds = "processor_seconds"
    ratios = {key: other[key][seconds] / this[key][seconds] for key in COMMANDS}
    return {"other": other, "this": this, "times as fast": ratios}


COMMAND = Benchmark(__doc__, measure)
COMMAND.add_argument("against", type=Path, help="another checkout, such as the last release's")
COMMAND.add_argument("--data", type=Path, default=SAMPLE, help="a folder of official files")

if __name__ == "__main__":
    sys.exit(COMMAND.main())
