"""The plan of benchmarks/scale.py, with its steps noted and not run."""

import json
from functools import partial
from pathlib import Path

import pytest

from benchmarks import scale
from benchmarks.costs import cost
from model.core.errors import InputError


def test_it_continues_where_it_stopped_and_times_slow_stages_on_a_part(
    project, monkeypatch, capsys
):
    def noted(work):
        ran.append(words := [str(word) for word in work.args])
        if len(ran) == 2:
            raise KeyboardInterrupt
        [data] = [w.partition("=")[2] for w in words if w.startswith("--paths-data")] or ["data"]
        passages = json.loads(Path(data, "drop/drop_dataset_train.json").read_text())
        return {"seconds": len(passages) ** (1 + ("Splits" in words)), "peak_gib": 1}

    def planned(*words):
        return project.tool(*words[1:]).stdout

    monkeypatch.chdir(project.path)
    monkeypatch.setattr(scale, "cost", noted)
    monkeypatch.setattr(scale, "python", planned)
    monkeypatch.setattr(scale, "build_version", lambda *_: project.version().path)
    monkeypatch.setattr(scale, "SOURCES", ["template"])
    flags, ran = "--data data --work work --slow template --part 0.2".split(), []
    assert [scale.COMMAND.main(flags) for _ in range(2)] == [130, 0]
    assert [words[3] for words in ran[:3]] == ["Questions", "Splits", "Splits"]
    rows = json.loads(capsys.readouterr().out)
    seconds = {name: rows[name]["large"]["seconds"] for name in ("Questions", "TemplatePairs")}
    assert seconds == {"Questions": 300, "TemplatePairs": 60}
    assert (rows["Questions"]["ratio"], rows["Splits"]["ratio"]) == (10, 100)
    assert "training" in rows and any("--max-steps" in words for words in ran)


def test_a_step_is_measured_in_a_process_of_its_own(capfd):
    assert all(spent > 0 for spent in cost(partial(scale.python, "platform")).values())
    with pytest.raises(InputError, match=r"this failed: .* -m nothing"):
        cost(partial(scale.python, "nothing"))
    assert "No module named nothing" in capfd.readouterr().err
