"""Comparing runs."""

import json

import numpy as np
import pytest

from model.cli import main
from model.evaluation import compare


def test_comparing_runs(project, models, capsys):
    def train(name, *flags):
        out = str(project.path / name)
        common = (
            "--artifact",
            project.version().path,
            "--encoder",
            models / "bert",
            "--set",
            "reader=none",
        )
        assert main(["train", *map(str, common), "--max-steps", "1", "--out", out, *flags]) == 0
        return out

    def compared(*arguments):
        capsys.readouterr()
        main(["compare", *arguments])
        printed = capsys.readouterr()
        return printed.out or printed.err

    runs = [train("a", "--pairs", "none"), train("b"), train("c", "--pairs", "none", "--seed", "1")]
    result = json.loads(compared(*runs, "--programs", "gold", "--json"))
    unpaired, paired = result["groups"]
    assert (unpaired["name"], unpaired["runs"]) == ("pairs=none", runs[::2])
    assert result["split"] == "validation" and paired["f1"]["spread"] is None
    assert unpaired["f1"]["spread"] == pytest.approx(np.std(unpaired["f1"]["runs"], ddof=1))
    gain = paired["f1"]["mean"] - unpaired["f1"]["mean"]
    assert paired["f1"]["difference"]["mean"] == pytest.approx(gain)
    assert paired["f1"]["difference"]["low"] is None
    assert f"{gain:+z.1f} [no interval from one seed]" in compare.format_comparison(result)
    main(["evaluate", runs[1], "--programs", "gold", "--json"])
    alone = json.loads(capsys.readouterr().out)
    assert paired["f1"]["mean"] == pytest.approx(alone["f1"], abs=0.01)

    assert "name each run once" in compared(runs[0], runs[0])
    project.build("--sources", "template", "--Splits-seed", "3")
    elsewhere = train("d")
    assert "other validation questions" in compared(runs[0], elsewhere)
    assert "difference [95%]" in compared(runs[0], elsewhere, "--split", "test")
