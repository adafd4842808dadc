"""Runs that are changed, killed or interrupted."""

import os
import signal
from functools import partial
from pathlib import Path

import pytest
from helpers import ROOT, finish, start, wait_for

from experiments import cli, plan
from experiments.results import RECORDED, WORKING_SET, Results
from model.core.errors import InputError
from model.presets import PRESETS
from paired_nmn.trials import side_by_side

PLANNED = plan.RUNS[0]


@pytest.fixture
def main(tmp_path, monkeypatch):
    """The command, on the project's own data, with runs that only record their line."""

    def perform(planned, args, results):
        line = {key: getattr(planned, key) for key in ("experiment", "row", "seed")}
        results.add(line | {"data": WORKING_SET}, {})

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "perform", perform)
    monkeypatch.setattr(cli, "tags", lambda _: plan.VERSIONS)
    monkeypatch.setattr(cli, "_data", lambda _: WORKING_SET)
    return lambda line: cli.build_command().main(line.split())


@pytest.mark.parametrize("change", ["--set max_steps=15", "--set encoder=another", "--trial out"])
def test_a_changed_run_is_never_recorded_as_the_planned_one(main, capsys, change):
    assert main(f"run {PLANNED.name} {change}") == 0
    [table] = Path().rglob("runs.csv")
    assert main(f"merge {table.parent}") == 0
    assert not RECORDED.exists()
    assert main(f"run {PLANNED.name} --results {table.parent}") == 1
    assert main(f"run {PLANNED.name}") == 0
    capsys.readouterr()
    mixing = "--trial results" if "trial" in change else f"{change} --results results"
    for line in (f"run {PLANNED.name} {mixing}", f"merge {table.parent} --results results"):
        assert main(line) == 1
        assert "results: holds runs as planned" in capsys.readouterr().err


def test_settings_that_only_suit_a_machine_change_no_run(main):
    copy = Path("models", Path(PRESETS[PLANNED.preset].updated(PLANNED.changes).encoder).name)
    assert main(f"run {PLANNED.name} --results out --set encoder={copy} accumulate=2") == 0
    assert main("merge out") == 0
    assert list(Results(RECORDED).ledger.lines()) == [PLANNED.name]


def test_a_killed_worker_costs_only_its_own_run(tmp_path, capsys):
    jobs = {name: (tmp_path / name).touch for name in "abc"}
    with pytest.raises(InputError, match="1 of 4 runs failed: killed"):
        side_by_side({"killed": partial(signal.raise_signal, signal.SIGKILL)} | jobs, workers=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == list(jobs)
    assert "killed: its process was killed" in capsys.readouterr().err


def test_ctrl_c_reaches_what_the_script_for_a_gpu_runs(tmp_path):
    (python := tmp_path / "python").write_text("#!/bin/sh\ntouch started\nexec sleep 400\n")
    python.chmod(0o755)
    process = start(
        *("bash", ROOT / "experiments" / "gpu.sh", "encoder", "out"),
        cwd=tmp_path,
        env={"PATH": f"{tmp_path}:{os.environ['PATH']}"},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for((tmp_path / "started").exists, process)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    assert finish(process, ok=False).returncode in (130, -signal.SIGINT)
