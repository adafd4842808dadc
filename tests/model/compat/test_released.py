"""What earlier releases stored must keep opening. Add a folder for each new format; edit none.

Each holds a version of four sample passages, and an unfinished run of a tiny random encoder.
"""

import json
import shutil
from pathlib import Path

import pytest
from helpers import ROOT

from model.cli import main
from model.core.versions import Version
from model.runs import Run
from pipeline.reports.contents import verify


@pytest.fixture(params=sorted((ROOT / "tests" / "released").iterdir()), ids=lambda p: p.name)
def stored(request, tmp_path, monkeypatch):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_the_version_opens_whole(stored):
    version = Version.open("version")
    counts = version.manifest["counts"]
    assert verify(version)["ok"]
    assert len(version.passages()) == counts["passages"]
    assert len(version.pairs()) == sum(counts["pairs"].values())
    assert sum(q.origin == "drop" for q in version.questions()) == sum(counts["questions"].values())


def test_the_run_scores_as_it_did_and_resumes(stored, capsys):
    log = map(json.loads, Path("run/metrics.jsonl").read_text().splitlines())
    best = max(line.get("validation_f1", 0) for line in log)
    assert main(["evaluate", "run", "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    # Before format 3, validation was on the paper set however small it was.
    chosen_on = scores if Run.open("run").record["format_version"] > 2 else scores["paper_set"]
    assert chosen_on["f1"] == best > 0
    assert main(["train", "--out", "run", "--resume"]) == 0
    assert Run.open("run").finished
