"""Comparing runs, and the bootstrap behind the intervals."""

import argparse
import json

import numpy as np
import pytest

from model.cli import main
from model.core.errors import InputError
from model.evaluation import compare
from model.evaluation.intervals import paired_bootstrap, passage_sums


def sums(scores, per_passage=1):
    return passage_sums(
        (f"p{at}", score) for at, score in enumerate(scores) for _ in range(per_passage)
    )


def test_the_interval_is_as_wide_as_theory_says():
    rng = np.random.default_rng(1)
    before = rng.uniform(0, 100, 400)
    gains = rng.normal(2, 10, 400)
    found = paired_bootstrap([sums(before)], [sums(before + gains)])
    margin = 1.96 * gains.std() / 20
    assert found.mean == pytest.approx(gains.mean(), abs=1e-3)
    assert (found.low, found.high) == pytest.approx(
        gains.mean() + np.array([-1, 1]) * margin, abs=0.05
    )
    assert found.p_value < 0.05


def test_questions_that_fail_together_do_not_narrow_the_interval():
    before, after = [0, 100, 0, 100, 0], [100, 0, 100, 100, 0]
    once = paired_bootstrap([sums(before)], [sums(after)])
    assert paired_bootstrap([sums(before, 20)], [sums(after, 20)]) == once
    assert once.low < 0 < once.high and once.p_value > 0.05


def test_the_interval_holds_the_spread_over_seeds():
    levels = np.array([44, 47, 50, 53, 56])
    found = paired_bootstrap([sums([48] * 30)] * 5, [sums([level] * 30) for level in levels])
    margin = 1.96 * levels.std(ddof=1) / 5**0.5
    assert (found.low, found.mean, found.high) == pytest.approx(
        (2 - margin, 2, 2 + margin), abs=0.5
    )
    assert found.p_value > 0.05


def test_equal_runs_differ_by_nothing_and_other_questions_are_refused():
    same = paired_bootstrap([sums([0.1, 99.7])] * 4, [sums([0.1, 99.7])])
    assert (same.mean, same.low, same.high, same.p_value) == pytest.approx((0, 0, 0, 1))
    with pytest.raises(InputError, match="different questions"):
        paired_bootstrap([sums([0, 100])], [sums([0, 100], 2)])


def test_comparing_runs(project, models, capsys):
    def train(name, *flags):
        out = str(project.path / name)
        common = ("--artifact", project.version().path, "--encoder", models / "bert")
        assert main(["train", *map(str, common), "--max-steps", "3", "--out", out, *flags]) == 0
        return out

    def compared(*arguments):
        parser = argparse.ArgumentParser()
        compare.add_arguments(parser)
        capsys.readouterr()
        compare.compare(parser.parse_args(arguments))
        return capsys.readouterr().out

    runs = [train("a", "--pairs", "none"), train("b"), train("c", "--pairs", "none", "--seed", "1")]
    result = json.loads(compared(*runs, "--programs", "gold", "--json"))
    unpaired, paired = result["groups"]
    assert (unpaired["name"], unpaired["runs"]) == ("pairs=none", runs[::2])
    assert result["split"] == "validation" and paired["f1"]["spread"] is None
    assert unpaired["f1"]["spread"] == pytest.approx(np.std(unpaired["f1"]["runs"], ddof=1))
    gain = paired["f1"]["mean"] - unpaired["f1"]["mean"]
    assert paired["f1"]["difference"]["mean"] == pytest.approx(gain)
    main(["evaluate", runs[1], "--programs", "gold", "--json"])
    alone = json.loads(capsys.readouterr().out)
    assert paired["f1"]["mean"] == pytest.approx(alone["f1"], abs=0.01)

    with pytest.raises(InputError, match="name each run once"):
        compared(runs[0], runs[0])
    project.build("--sources", "template", "--Splits-seed", "3")
    elsewhere = train("d")
    with pytest.raises(InputError, match="other validation questions"):
        compared(runs[0], elsewhere)
    assert "difference [95%]" in compared(runs[0], elsewhere, "--split", "test")

    other = ["--artifact", str(project.version().path)]
    for command in ("evaluate", "compare"):
        assert main([command, runs[0], *other]) == 0
        assert "are training questions of its own version" in capsys.readouterr().err
        assert main([command, runs[0], *other, "--split", "test"]) == 0
        assert "WARNING" not in capsys.readouterr().err


def test_a_difference_that_rounds_to_zero_has_no_minus():
    assert str(compare.Difference(-0.02, -2.1, -0.04, 1.0)) == "+0.0 [-2.1, +0.0]"
