"""A score is of a finished run, on all the questions whose passages are new to it."""

import json
import shutil
from dataclasses import replace

import pytest
from helpers import ROOT

import paired_nmn
from model.cli import main
from model.core.tables import Passage, Question, to_table
from model.evaluation.overlap import unseen_questions
from model.evaluation.scores import asked_questions
from model.runs import TRAINED_ON, Run
from pipeline.store.publish import publish


def train(out, *flags):
    assert main(["train", "--out", str(out), "--max-steps", "1", *map(str, flags)]) == 0
    return Run.open(out)


@pytest.fixture
def report(capsys):
    def read(*arguments):
        capsys.readouterr()
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return read


@pytest.fixture(scope="module")
def first(built_project, models, tmp_path_factory):
    flags = "--artifact", built_project.version().path, "--encoder", models / "bert"
    return train(tmp_path_factory.mktemp("first"), *flags, "--set", "reader=none")


@pytest.fixture(scope="module")
def leaky(built_project, tmp_path_factory):
    """In capitals and other spacing, with a training passage moved to validation; and its size."""
    version = built_project.version()
    moved = asked_questions(version.questions(), "train")[0].passage_id
    questions = [
        replace(q, split="validation") if q.passage_id == moved else q for q in version.questions()
    ]
    texts = version.passages().items()
    passages = [Passage(key, text.upper().replace(" ", "\u00a0 ")) for key, text in texts]
    tables = {name: version.table(name) for name in ("pairs", "probes")}
    tables |= {"questions": to_table(Question, questions), "passages": to_table(Passage, passages)}
    other = publish(tmp_path_factory.mktemp("leaky"), tables, {"sources": ["found", "template"]})
    return other, sum(q.passage_id == moved for q in asked_questions(questions, "validation"))


def test_passages_that_were_trained_on_are_left_out_and_counted(first, leaky, report, tmp_path):
    version, size = leaky
    own = report("evaluate", first.path)
    assert (own["left_out"], own["headline"], own["f1"]) == (0, "all", own["all"]["f1"])
    recalled = shutil.copytree(first.path, tmp_path / "recalled")
    (recalled / TRAINED_ON).unlink()  # as before format 4
    for command, run in (("evaluate", first.path), ("compare", first.path), ("evaluate", recalled)):
        scores = report(command, run, "--artifact", version.path)
        assert (scores["questions"], scores["left_out"]) == (own["questions"], size)


def test_an_old_run_without_its_version_cannot_vouch_for_a_score(first, report):
    old = ROOT / "tests" / "released" / "format-3" / "run"
    assert report("evaluate", old, "--artifact", first.version().path)["left_out"] is None


def test_what_an_ancestor_trained_on_chooses_no_weights_and_scores_nothing(
    first, leaky, report, tmp_path
):
    version, size = leaky
    child = train(tmp_path / "child", "--init", first.path, "--artifact", version.path)
    grandchild = train(tmp_path / "grandchild", "--init", child.path)
    shutil.rmtree(child.path)
    scores = report("evaluate", grandchild.path)
    assert grandchild.record["validation"]["left_out"] == scores["left_out"] == size > 0
    assert grandchild.record["result"]["chosen_on"] == scores["questions"]


def test_only_a_version_that_shares_passages_by_design_keeps_them(first, leaky):
    version, size = leaky
    asked = asked_questions(version.questions(), "validation")
    [taught] = first.trained_on(version).values()
    overlap = {"passage_overlap": {"test_passages_in_training": 1}}
    shared = replace(version, manifest=version.manifest | overlap)
    assert unseen_questions(asked, shared, {version.id: taught}) == asked
    for scored, source in ((shared, "another"), (version, version.id)):
        assert len(unseen_questions(asked, scored, {source: taught})) == len(asked) - size


def test_a_run_that_is_limited_to_the_paper_set_is_judged_on_it(first, report, tmp_path):
    run = train(tmp_path, "--init", first.path, "--set", "paper_set_only=true")
    scores = report("evaluate", run.path)
    assert scores["questions"] == scores["paper_set"]["questions"] < scores["all"]["questions"]
    assert run.record["result"]["chosen_on"] == scores["questions"]
    assert report("compare", run.path, first.path)["headline"] == "all"


def test_an_unfinished_run_and_a_child_are_told_apart(first, report, tmp_path, capsys):
    killed = Run.open(shutil.copytree(first.path, tmp_path / "killed"))
    del killed.record["result"]
    killed.save()
    assert not report("evaluate", killed.path)["finished"]
    assert "left_out=0, finished=False" in repr(paired_nmn.evaluate(killed.path))
    assert main(["evaluate", str(killed.path)]) == 0 and "unfinished" in capsys.readouterr().out
    children = [train(tmp_path / seed, "--init", first.path, "--seed", seed).path for seed in "01"]
    groups = report("compare", first.path, killed.path, *children)["groups"]
    assert [(len(g["runs"]), g["finished"]) for g in groups] == [(1, True), (1, False), (2, True)]
