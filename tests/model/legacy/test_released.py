"""What earlier releases stored must keep opening. Add a folder for each new format; edit none.

Each holds a version of four sample passages, and an unfinished run of a tiny random encoder.
released_samples.json has what a release that could write each format made of its sample.
"""

import json
import shutil
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

import pytest
from helpers import ROOT

from model.cli import main
from model.core.tables import TABLES, to_rows, to_table
from model.core.versions import Version
from model.runs import Run
from pipeline.reports.contents import verify
from pipeline.store.publish import content_id

RELEASED = ROOT / "tests" / "released"
RECORDED = json.loads(Path(__file__).with_name("released_samples.json").read_text())
USED = {"questions": {"unanswerable": True}, "marks": {"node": 0}}


@pytest.fixture(params=sorted(RELEASED.glob("format-*")), ids=lambda p: p.name)
def stored(request, tmp_path, monkeypatch):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return request.param.name


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*/version")), ids=lambda p: p.parent.name)
def test_the_version_opens_whole(path):
    version = Version.open(path)
    counts = version.manifest["counts"]
    assert verify(version)["ok"]
    assert len(version.passages()) == counts["passages"]
    assert len(version.pairs()) == sum(counts["pairs"].values())
    assert sum(q.origin == "drop" for q in version.questions()) == sum(counts["questions"].values())


def test_the_columns_of_format_3_change_an_id_only_where_they_are_used():
    old, new = (Version.open(RELEASED / name / "version") for name in ("format-4", "format-5"))
    names = [file.removesuffix(".parquet") for file in old.manifest["files"]]
    tables = {n: to_table(TABLES[n], to_rows(TABLES[n], old.table(n))) for n in names}
    assert content_id(tables) == old.id
    for name in ("questions", "marks"):
        rows = [replace(row, **USED[name]) for row in to_rows(TABLES[name], tables[name])]
        assert content_id(tables | {name: to_table(TABLES[name], rows)}) != old.id
    assert [q.question_id for q in new.questions() if q.unanswerable] == ["game01-none"]
    assert {mark.node for mark in old.marks()} == {-1} and min(m.node for m in new.marks()) == 0


def test_the_run_answers_as_it_did_and_resumes_with_the_same_losses(stored, capsys):
    best = max(line.get("validation_f1", 0) for line in lines("run/metrics.jsonl"))
    assert main(["evaluate", "run", "--json", "--details", "answers.jsonl"]) == 0
    scores, then = json.loads(capsys.readouterr().out), RECORDED[stored]
    answers = {row["question_id"]: row["prediction"] for row in lines("answers.jsonl")}
    assert answers == then["answers"] and not scores["finished"]
    # Before format 3, validation was on the paper set however small it was.
    assert (scores["paper_set"] if stored < "format-3" else scores)["f1"] == best > 0

    assert main(["train", "--out", "run", "--resume"]) == 0
    resumed = dropwhile(lambda line: "resumed" not in line, lines("run/metrics.jsonl"))
    losses = [line["loss"] for line in resumed][:4]
    assert losses == pytest.approx(then["resumed_losses"], rel=2e-3)
    capsys.readouterr()
    assert main(["evaluate", "run", "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert scores["finished"] and scores["f1"] == Run.open("run").record["result"]["best_f1"]


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_a_mix_of_parts_that_format_4_allowed_still_opens(tmp_path):
    run = shutil.copytree(RELEASED / "format-4" / "run", tmp_path / "run")
    record = json.loads((run / "run.json").read_text())
    record["settings"] |= {"parts": "paper"}
    (run / "run.json").write_text(json.dumps(record))
    modules = Run.open(run).blank_network().neural_modules
    assert list(modules.find) == ["Similarity", "SharedWords", "FewMembers", "HintScorer"]
    parts = modules.aligner, modules.counter, modules.tagger, modules.several
    names = [type(part).__name__ for part in parts]
    assert names == ["WindowedAligner", "Counter", "PeakTagger", "Several"]
