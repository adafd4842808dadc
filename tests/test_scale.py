"""The plan of benchmarks/scale.py, with its steps noted and not run."""

import json

import pytest

from benchmarks.scale import Bench, build_parser
from model.core.errors import InputError
from model.core.output.commands import run_command


def test_it_continues_where_it_stopped_and_times_slow_stages_on_a_part(
    empty_project, monkeypatch, capsys
):
    monkeypatch.chdir(empty_project.path)
    flags = "--data data --work work --sources template --slow template --part 0.2 --json"
    arguments, ran = build_parser().parse_args(flags.split()), []

    def noted(bench, words):
        ran.append(words)
        if len(ran) == 2:
            raise KeyboardInterrupt
        [data] = [w.partition("=")[2] for w in words if w.startswith("--paths-data")] or ["data"]
        passages = json.loads(
            (empty_project.path / data / "drop/drop_dataset_train.json").read_text()
        )
        return {"seconds": len(passages) ** (1 + ("Splits" in words)), "peak_gib": 1}

    monkeypatch.setattr(Bench, "run", noted)
    assert [run_command(arguments) for _ in range(2)] == [130, 0]
    assert [words[3] for words in ran[:3]] == ["Questions", "Splits", "Splits"]
    rows = json.loads(capsys.readouterr().out)
    seconds = {name: rows[name]["large"]["seconds"] for name in ("Questions", "TemplatePairs")}
    assert seconds == {"Questions": 300, "TemplatePairs": 60}
    assert rows["Questions"]["ok"] and not rows["Splits"]["ok"]
    assert sum("--max-steps" in words for words in ran) == 2


def test_a_step_is_measured_in_a_process_of_its_own(tmp_path):
    bench = Bench(build_parser().parse_args(["--work", str(tmp_path)]))
    assert all(cost > 0 for cost in bench.run(["platform"]).values())
    with pytest.raises(InputError, match=r"this failed: .* -m nothing; see"):
        bench.run(["nothing"])
    assert "No module named nothing" in (tmp_path / "log").read_text()
