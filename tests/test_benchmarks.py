import csv
import json
import sys

import pytest
from helpers import ROOT, run

from benchmarks.training import select, the_papers_way
from model.nmn.network import Network
from model.objectives.examples import Totals
from model.objectives.objective import Objective
from model.objectives.preparation import build_examples
from model.settings import Settings


def benchmark(project, name, *arguments, ok=True):
    command = (sys.executable, "-m", f"benchmarks.{name}", *arguments)
    return run(*command, cwd=project.path, env={"PYTHONPATH": str(ROOT)}, ok=ok)


def test_a_drawn_sample_is_scored_once_it_is_labelled(project):
    benchmark(project, "pairs", "--draw", "sample.csv")
    unlabelled = benchmark(project, "pairs", "--labels", "sample.csv", ok=False)
    assert "sample.csv: line 2: 'same' is neither 0 nor 1" in unlabelled.stderr
    rows = list(csv.DictReader((project.path / "sample.csv").read_text().splitlines()))
    assert all(row["argument"] != row["partner_argument"] for row in rows)
    with (project.path / "labels.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"same": int(at < 5)} for at, row in enumerate(rows))
        writer.writerow(rows[0] | {"same": 1, "arguments": "changed"})
    benchmark(project, "pairs", "--labels", "labels.csv", "--out", "figures.json")
    figures, counts = json.loads((project.path / "figures.json").read_text()), project.json("show")
    assert figures["labelled"] == figures["paper"]["labelled pairs kept"] == len(rows)
    assert figures["paper"]["precision"] == round(500 / len(rows), 1)
    assert {s: figures["strict"][f"{s} pairs"] for s in ("found", "template")} == (
        counts["counts"]["pairs"]
    )


def test_the_generator_is_scored_once_it_is_built(empty_project):
    assert "not built" in benchmark(empty_project, "generator", ok=False).stderr
    ready = ("--GeneratedQuestions-generator", empty_project.models / "bart")
    benchmark(empty_project, "generator", *ready, "--questions", "3", "--out", "figures.json")
    figures = json.loads((empty_project.path / "figures.json").read_text())
    assert figures["questions"] == 3 and 0 <= figures["rouge_l"] < 20  # the model is random


def test_one_program_at_a_time_gives_the_batched_losses(project, models):
    data = select(project.version(), min_questions=1, most=1000)
    network = Network(Settings(encoder=str(models / "bert"), precision="fp32"))
    examples, _ = build_examples(network, data.passages, data.questions, data.pairs)
    comparisons = [example for example in examples if example.question.route]
    batch, losses = list(dict.fromkeys(comparisons[:3] + examples[:5])), []

    def job():
        terms = Objective(network)(batch, Totals.of(batch))
        losses.append({name: term.item() for name, term in terms.items()})

    job()
    the_papers_way(job)()
    assert comparisons and losses[1] == pytest.approx(losses[0], rel=1e-3, abs=1e-5)
