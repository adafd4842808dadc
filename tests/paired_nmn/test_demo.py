"""Pairs teach a skill that has no answers: `make demo`, in a smaller world."""

import io
import json
import random
import re
from collections import defaultdict
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pytest
from helpers import CAN_FORK

from model.core.tables import Pair, to_table
from model.core.text import content_stems
from model.core.versions import Version
from paired_nmn.demo import cli, study
from pipeline.sources.world import HELD_OUT, TAUGHT, skill_of, write_world
from pipeline.store.publish import publish

LEARNT = 80  # the commonest count is right about 40% of the time


def with_wrong_ties(version):
    """A sister version, with each tie moved to a `find` about something else on its passage."""
    rng, pairs, finds = random.Random(0), version.pairs(), defaultdict(list)
    passage_of = {question.question_id: question.passage_id for question in version.questions()}
    for pair in pairs:
        if pair.partner_node == 0:
            finds[passage_of[pair.question_id]].append((pair, content_stems(pair.partner_argument)))
    for at, pair in enumerate(pairs):
        ours, nearby = content_stems(pair.argument), finds[passage_of[pair.question_id]]
        if others := [other for other, theirs in nearby if not (ours <= theirs or theirs <= ours)]:
            own = {"question_id": pair.question_id, "node": pair.node, "argument": pair.argument}
            pairs[at] = replace(rng.choice(others), **own)
    tables = {Path(file).stem: version.table(Path(file).stem) for file in version.manifest["files"]}
    tables["pairs"] = to_table(Pair, pairs)
    return publish(version.path.parents[1], tables, {"sources": version.manifest["sources"]})


def test_a_world_follows_from_its_seed_and_never_asks_for_the_held_out_skill(tmp_path):
    def world(seed):
        return [json.loads(path.read_text()) for path in write_world(tmp_path, seed, 30, 10)]

    train, test = world(1)
    assert world(1) == [train, test] != world(2)
    for split, skills in ((train, {*TAUGHT}), (test, {*TAUGHT, HELD_OUT})):
        asked = [(entry["passage"], qa) for entry in split.values() for qa in entry["qa_pairs"]]
        assert {skill_of(qa["query_id"]) for _, qa in asked} == skills
        for passage, qa in asked:
            kind = re.search("field goal|touchdown|punt", qa["question"])[0]
            yards = [int(re.search(r"\d+", s)[0]) for s in passage.split(".") if kind in s]
            work_out = {"longest": max, "shortest": min}.get(skill_of(qa["query_id"]), len)
            assert qa["answer"]["number"] == str(work_out(yards))


def test_only_right_ties_teach_the_held_out_count(tmp_path, monkeypatch):
    smaller = partial(write_world, train_passages=250, test_passages=40, questions_each=4)
    monkeypatch.setattr(study, "write_world", smaller)
    if CAN_FORK:  # which spares three imports of torch
        monkeypatch.setattr("multiprocessing.get_context", lambda _: get_context("fork"))
    with redirect_stdout(io.StringIO()) as printed:
        assert cli.main(["--out", str(tmp_path)]) == 0
    rows = re.findall(r"(?m)^([a-z, ]+?) +([\d. ]+)$", printed.getvalue())
    held_out = {name: float(scores.split()[-1]) for name, scores in rows}
    assert held_out["partners, tied"] > LEARNT > held_out["partners, untied"]
    assert held_out["no pairs"] < LEARNT
    assert (tmp_path / "why.html").read_text().count("<article") == 3

    version = with_wrong_ties(Version.open("latest", tmp_path / "artifacts"))
    answers = study.train_and_answer(tmp_path / "shuffled", version, study.ARCHITECTURES["plain"])
    assert study.accuracy_by_skill(version, answers)[HELD_OUT] < LEARNT


def test_the_demo_leaves_a_folder_that_is_in_use_alone(tmp_path, capsys):
    (tmp_path / "train.json").write_text("mine")
    assert cli.main(["--out", str(tmp_path)]) == 1
    assert "is not empty" in capsys.readouterr().err
    assert (tmp_path / "train.json").read_text() == "mine"
    with pytest.raises(SystemExit):
        cli.main(["--seed", "-1"])
