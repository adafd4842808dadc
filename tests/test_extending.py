"""docs/how-to/extending.md, run as written, and what can go wrong with code of one's own."""

import itertools
import json
import shlex
import sys

import pytest
import torch
from helpers import BIN, Project, blocks, built, run
from lessons import PASSAGES, QUESTIONS
from torch import nn

from model.cli import main
from model.core.errors import InputError
from model.core.language import MODULES, Type, declare, parse
from model.evaluation.predict import Predictor
from model.nmn.modules import register
from model.nmn.modules.registry import IMPLEMENTATIONS
from model.objectives.terms import ADDED_TERMS, loss_term


def shown(language):
    return "\n".join(blocks("docs/how-to/extending.md", language))


@pytest.fixture(autouse=True)
def registries():
    saved = [(table, dict(table)) for table in (MODULES, IMPLEMENTATIONS, ADDED_TERMS)]
    yield
    for table, contents in saved:
        table.clear()
        table.update(contents)


@pytest.fixture
def train(built_project, models, tmp_path):
    command = f"train --artifact {built_project.version().path} --out {tmp_path}/run --max-steps 2"
    return [*command.split(), "--encoder", str(models / "bert"), "--set=reader=none"]


def test_the_page(tmp_path, models, capsys):
    project = Project(tmp_path, models)
    (tmp_path / "mine.py").write_text(shown("python"))
    (tmp_path / "mine.json").write_text(shown("json"))
    for line in shown("sh").splitlines():
        program, *arguments = shlex.split(line)
        tiny = ["--set=reader=none", "--encoder", models / "bert"] if "train" in arguments else []
        result = run(BIN / program, *arguments, *tiny, cwd=tmp_path)
    assert json.loads(result.stdout).keys() == {"all", "others", "out"}
    assert project.json("show", "--module", "mine")["counts"]["pairs"] == {"reworded": 3}
    first = json.loads((tmp_path / "runs/mine/metrics.jsonl").read_text().splitlines()[0])
    assert first["sparse_loss"] > 0 and first["paired_loss"] > 0
    assert main(["predict", str(tmp_path / "runs/mine"), str(tmp_path / "mine.json")]) == 1
    assert "no module 'without'; add --module mine" in capsys.readouterr().err


@pytest.fixture
def own_project(empty_project):
    (empty_project.path / "mine.py").write_text(shown("python"))
    (empty_project.path / "mine.json").write_text(shown("json"))
    return empty_project


def build(project, *flags, ok=True):
    own = ("--paths-train", "mine.json", "--sources", "reworded" if flags else "none")
    return run(BIN / "paired-nmn", "build", *own, *flags, cwd=project.path, ok=ok)


def test_rows_set_aside_for_want_of_a_module_come_back_with_it(own_project):
    assert "Set aside: 2" in build(own_project).stdout
    assert "0 of 2 checked programs" in build(own_project, "--module", "mine").stdout
    assert own_project.version().question("others").program.startswith("count(without(")


def test_an_edit_to_a_source_or_to_what_it_imports_reruns_it_alone(own_project):
    def arguments():
        return {pair.partner_argument for pair in own_project.version().pairs()}

    mine, words = own_project.path / "mine.py", own_project.path / "own_words.py"
    build(own_project, "--module", "mine")
    assert arguments() == {"FGs", "by Gus"}
    code = mine.read_text().replace('"field goal", "FG"', '"field goal", SHORT')
    method = "    def pairing(self):\n"
    mine.write_text(code.replace(method, f"{method}        from own_words import SHORT\n"))
    for short in ("kick", "three-pointer"):
        words.write_text(f"SHORT = '{short}'")
        assert built(build(own_project, "--module", "mine")) == {"RewordedPairs"}
        assert arguments() == {f"{short}s", "by Gus"}
    assert built(build(own_project, "--module", "mine")) == set()


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("pairing.partners.append(partner)", "", "must join two training questions on one passage"),
        ('*ids, "reworded"', '*ids, "reword"', "did you mean 'reworded'"),
    ],
)
def test_a_sources_bad_pairs_are_refused(own_project, right, wrong, message):
    (own_project.path / "mine.py").write_text(shown("python").replace(right, wrong))
    assert message in build(own_project, "--module", "mine", ok=False).stderr


class Find(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.score = nn.Linear(width, 1)

    def forward(self, modules, calls):
        scores = self.score(calls.scene.encoded.passages[calls.rows]).squeeze(-1)
        return modules.attention.of_scores(scores, calls.mask)


def test_a_replaced_module_is_trained_saved_and_missed_when_forgotten(train, tmp_path, capsys):
    ours, evaluate = IMPLEMENTATIONS["find"], ["evaluate", str(tmp_path / "run")]
    register("find")(Find)
    assert main(train) == 0 and main(evaluate) == 0
    assert b"added.find.score.weight" in (tmp_path / "run" / "model.safetensors").read_bytes()
    IMPLEMENTATIONS["find"] = ours
    assert main(evaluate) == 1
    assert "its own module 'find'; add --module test_extending" in capsys.readouterr().err


@pytest.mark.parametrize("checkpoint_every", [1, 50])
def test_terms_and_agreement_are_needed_to_resume_but_not_to_predict(
    train, tmp_path, capsys, monkeypatch, checkpoint_every
):
    (tmp_path / "theirs.py").write_text("from model.paired import jensen_shannon as f")
    monkeypatch.syspath_prepend(tmp_path)
    calls = itertools.count()

    @loss_term("fragile")
    def fragile(batch, trace):
        if next(calls) == 2:  # after the trial and one update
            raise KeyboardInterrupt
        return 0.0

    train += ["--set", f"checkpoint_every={checkpoint_every}", "agreement=theirs:f"]
    assert main(train) == 130
    del ADDED_TERMS["fragile"]
    assert main([*train, "--resume"]) == 1
    assert "its own term 'fragile'; add --module" in capsys.readouterr().err
    loss_term("fragile")(fragile)
    assert main([*train, "--resume"]) == 0
    ADDED_TERMS.clear()
    (tmp_path / "theirs.py").unlink()
    monkeypatch.delitem(sys.modules, "theirs")
    assert main(["evaluate", str(tmp_path / "run")]) == 0


def test_mistakes_in_a_module_are_named(make_network, capsys):
    with pytest.raises(InputError, match="'twice': is not declared"):
        register("twice")
    with pytest.raises(InputError, match="'count': needs a new name"):
        declare("count", [], Type.COUNT)
    declare("twice", [Type.ATTENTION], Type.ATTENTION)
    with pytest.raises(InputError, match="'twice': is declared, but no code"):
        make_network()
    register("twice")(lambda modules, calls, things: torch.zeros_like(things.log))
    request = "game", QUESTIONS[0].question, parse("count(twice(find))")
    with pytest.raises(InputError, match="'twice': gave Tensor, not Attention"):
        Predictor(make_network(), PASSAGES).inspect([request])
    assert main(["evaluate", "run", "--module", "mine.py"]) == 1
    assert "--module mine.py: give the name that Python imports" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (lambda batch, trace: batch.program_log_p, "term 'mine': must return one number"),
        (lambda batch, trace: batch.nodes("fnd"), "did you mean 'find'"),
    ],
)
def test_a_faulty_term_is_named_and_costs_no_earlier_run(train, tmp_path, capsys, term, message):
    assert main(train) == 0
    loss_term("mine")(term)
    assert main([*train, "--overwrite"]) == 1
    assert message in capsys.readouterr().err
    assert (tmp_path / "run" / "model.safetensors").exists()


def test_a_term_needs_a_name_and_has_no_weights():
    with pytest.raises(InputError, match="needs a name"):
        loss_term(len)
    with pytest.raises(InputError, match="weights belong in a module"):
        loss_term("mine")(nn.Linear(1, 1))
