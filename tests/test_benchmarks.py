import csv
import json
import runpy
import sys

import pytest
from helpers import ROOT
from lessons import objective_of

from benchmarks import devices, pairs, partners, programs, small_data, world
from benchmarks.training import select, the_papers_way
from model.objectives.examples import Totals
from model.objectives.preparation import build_examples
from model.presets import PRESETS


@pytest.fixture
def figures(project, monkeypatch, capsys):
    """Runs a benchmark in the project, and returns what it prints."""
    monkeypatch.chdir(project.path)

    def printed(benchmark, *words):
        status = benchmark.COMMAND.main(list(map(str, words)))
        out, err = capsys.readouterr()
        return err if status else json.loads(out)

    return printed


def label(path, column, *more):
    """Calls the first five rows right, and returns all of them."""
    rows = list(csv.DictReader(path.read_text().splitlines()))
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {column: int(at < 5)} for at, row in enumerate(rows))
        writer.writerows(rows[0] | changes for changes in more)
    return rows


def test_a_drawn_sample_is_scored_once_it_is_labelled(project, figures):
    figures(pairs, "--draw", sample := project.path / "sample.csv")
    assert "sample.csv: row 2: 'same' is neither 0 nor 1" in figures(pairs, "--labels", sample)
    rows = label(sample, "same", {"same": 1, "arguments": "changed"})
    assert all(row["argument"] != row["partner_argument"] for row in rows)
    found = figures(pairs, "--labels", sample, "--out", "figures.json")
    assert found == json.loads((project.path / "figures.json").read_text())
    assert found["labelled"] == found["paper"]["labelled pairs kept"] == len(rows)
    assert found["paper"]["precision"] == round(500 / len(rows), 1)
    assert {s: found["strict"][f"{s} pairs"] for s in ("found", "template")} == (
        project.version().manifest["counts"]["pairs"]
    )

    figures(partners, "--draw", sample := project.path / "partners.csv")
    rows = label(sample, "right", {"right": 1, "partner_id": "gone"})
    found = figures(partners, "--labels", sample)
    assert found["template"] == {"labelled": len(rows), "of which right": 5}


def test_our_rules_cover_more_than_the_papers(figures):
    found = figures(programs, "data")
    assert found["extended"]["coverage"]["train"] >= found["paper"]["coverage"]["train"] > 0


def test_the_recorded_world_is_not_run_again(figures, tmp_path):
    found = figures(world, "demo", "cheat", "--record", ROOT / "results" / "world.csv")
    assert (len(found["demo"]), len(found["cheat"])) == (30, 8)
    assert not (tmp_path / "runs").exists()


def test_a_device_is_set_beside_the_cpu(figures, models):
    flags = "--device cpu --passages 1 --min-questions 2 --set"
    found = figures(devices, *flags.split(), f"encoder={models / 'bert'}", "reader=none")
    assert [found[preset]["largest_relative_gap"] for preset in PRESETS] == [0] * len(PRESETS)


def test_the_generator_is_scored_once_it_is_built(project, models, monkeypatch, capsys):
    def status(*flags):
        monkeypatch.setattr(sys, "argv", ["generator", *map(str, flags)])
        with pytest.raises(SystemExit) as ending:
            runpy.run_module("benchmarks.generator", run_name="__main__")
        return ending.value.code

    monkeypatch.chdir(project.path)
    assert status() == 1 and "not built" in capsys.readouterr().err
    assert status("--GeneratedQuestions-generator", models / "bart") == 0
    found = json.loads(capsys.readouterr().out)
    assert found["questions"] > 1 and 0 <= found["rouge_l"] < 20  # the model is random


def test_one_program_at_a_time_gives_the_batched_losses(project, make_network):
    data = select(project.version(), min_questions=1, most=1000)
    network = make_network()
    examples, _ = build_examples(network, data.passages, data.questions, data.pairs)
    comparisons = [example for example in examples if example.question.route]
    batch, losses = list(dict.fromkeys(comparisons[:3] + examples[:5])), []

    def job():
        terms = objective_of(network)(batch, Totals.of(batch))
        losses.append({name: term.item() for name, term in terms.items()})

    job()
    the_papers_way(job)()
    assert comparisons and losses[1] == pytest.approx(losses[0], rel=1e-3, abs=1e-5)


def test_small_data_trains_and_scores_on_different_passages(project, figures, starter, monkeypatch):
    tiny = {"encoder": project.models / "bert", "reader": "none", "max_steps": 1}
    monkeypatch.setattr(small_data, "FROM_SCRATCH", tiny)
    found = figures(small_data, "--questions=8", "--seeds=1", "--trial", "--set", "max_steps=1")
    assert list(found["f1"]) == ["starter", "fine-tuned", "from scratch"]
    assert (
        0 < found["scored"] <= project.version().manifest["counts"]["questions"]["validation"] - 8
    )
