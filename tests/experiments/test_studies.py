import csv
import json
import re

import pytest
import torch

from experiments import devices, ladder, pairs, partners, programs, reading
from experiments.command import build_settings
from model.presets import PRESETS
from paired_nmn.building import build_version


@pytest.fixture
def figures(project, monkeypatch, capsys):
    """Runs a study in the project, and returns what it prints."""
    monkeypatch.chdir(project.path)

    def printed(study, *words):
        status = study.COMMAND.main(list(map(str, words)))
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

    figures(partners, "--draw", sample := project.path / "partners.csv")
    rows = label(sample, "right", {"right": 1, "partner_id": "gone"})
    found = figures(partners, "--labels", sample)
    assert found["template"] == {"labelled": len(rows), "of which right": 5}


def test_our_rules_cover_more_than_the_papers(figures):
    found = figures(programs, "data")
    assert found["extended"]["coverage"]["train"] >= found["paper"]["coverage"]["train"] > 0


def test_a_rung_scores_its_own_kinds_once(project, models, monkeypatch, capsys):
    monkeypatch.chdir(project.path)
    flags = "--Programs-rules paper --PracticeQuestions-held-out true --sources template"
    build_version({"data": "data"}, build_settings(flags))
    words = ["counts", "--out", "rungs.csv", "--set", f"encoder={models / 'bert'}", "max_steps=1"]
    assert ladder.COMMAND.main(words) == 0
    monkeypatch.delattr(ladder, "Trainer")
    assert ladder.COMMAND.main(words) == 0
    [line] = csv.DictReader((project.path / "rungs.csv").open())
    assert line["updates"] == "1" and 0 <= float(line["counts"]) <= 100 and "yards" not in line
    assert ladder.COMMAND.main(["cuonts", *words[1:]]) == 1
    assert "did you mean 'counts'" in capsys.readouterr().err


def test_systems_are_scored_apart_on_questions_with_and_without_answers(
    tmp_path, models, starter, unsure
):
    asked, out = tmp_path / "asked.csv", tmp_path / "reading.csv"
    rows = ["Who won?,Ivo,", "Who lost?,Ana,", "Who left?,Gus,", "Why not?,rain,"]
    rows += ["Why me?,,true", "Why so?,,", "Who came?,,"]
    header = "passage,question,answer,unanswerable"
    asked.write_text("\n".join([header, *(f"Ivo won.,{row}" for row in rows)]))
    words = [asked, "--out", out, "--reader", models / "reader", "--writer", models / "bart"]
    assert reading.COMMAND.main(list(map(str, words))) == 0
    lines = {line["system"]: line for line in csv.DictReader(out.open())}
    assert len(lines) == 3 and {line["questions"] for line in lines.values()} == {"7"}
    columns = "f1", "answerable_declined", "unanswerable_declined"
    assert [lines["starter"][column] for column in columns] == ["25.0", "25.0", "66.67"]


@pytest.fixture
def check_device(figures, models, monkeypatch):
    """The CPU stands in for a GPU, with dropout that no seed repeats."""
    unseeded = torch.Generator()

    def dropout(values, p=0.5, training=True, inplace=False):
        return values * (torch.rand(values.shape, generator=unseeded) >= p * training)

    monkeypatch.setattr(torch.nn.functional, "dropout", dropout)
    monkeypatch.setattr(devices, "UPDATES", 2)
    flags = "--device cpu --passages 1 --min-questions 2 --out devices.json --set precision=bf16"
    tiny = f"encoder={models / 'bert'}", f"reader={models / 'reader'}"
    return lambda: figures(devices, *flags.split(), *tiny)


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        (lambda x: x * 3, "best by .* in fp32"),
        (lambda x: x * 3 if x.dtype == torch.bfloat16 else x, "reader by [^,]* in bf16(?!.*fp32)"),
        (lambda x: x * 3 - x.detach() * 2, "best by .* in fp32"),  # in gradients alone
    ],
)
def test_a_faulty_device_fails_and_leaves_no_figures(
    check_device, monkeypatch, tmp_path, fault, named
):
    linear, compared = torch.nn.functional.linear, devices.compared

    def on_a_faulty_device(compute, *arguments):
        def computed(device, precision):
            with monkeypatch.context() as patch:
                if device is not devices.CPU:
                    patch.setattr(torch.nn.functional, "linear", lambda *a: fault(linear(*a)))
                return compute(device, precision)

        return compared(computed, *arguments)

    monkeypatch.setattr(devices, "compared", on_a_faulty_device)
    monkeypatch.setattr(devices, "PRESETS", {"best": PRESETS["best"]})
    assert re.search(f"ERROR: cpu differs from the .*{named}", check_device())
    assert not (tmp_path / "devices.json").exists()
