"""The package away from its checkout, and its Python API."""

import argparse
import ast
import re
import runpy
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from helpers import ROOT, blocks, drop_file, run
from torch.utils.data import DataLoader

import paired_nmn
from model import cli as model_cli
from pipeline import cli as pipeline_cli

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
RELEASED = ROOT / "tests" / "released" / "format-1"
KITES = {"query_id": "kites", "question": "How many kites?", "answer": {"number": 2}}


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True) for line in lines]


@pytest.fixture
def script(tmp_path_factory):
    """The console script as pip writes it."""
    module, function = PROJECT["project"]["scripts"]["paired-nmn"].split(":")
    path = tmp_path_factory.mktemp("bin") / "paired-nmn"
    path.write_text(f"import sys\nfrom {module} import {function}\nsys.exit({function}())\n")
    return sys.executable, path


def tiny(command, models):
    return (
        ["--set=reader=none", "--encoder", str(models / "bert"), "--max-steps", "2"]
        if "train" in command
        else []
    )


def test_the_console_script_beside_a_users_own_model_py(tmp_path, script, models):
    (tmp_path / "model.py").write_text("raise SystemExit('the wrong model')")
    for _, *arguments in commands("docs/how-to/machines.md"):
        quick = ["--sources", "template"] if "init" in arguments else tiny(arguments, models)
        result = run(*script, *arguments, *quick, cwd=tmp_path)
    assert "paper set" in result.stdout
    version = paired_nmn.open_version(artifacts=tmp_path / "artifacts")
    assert version.manifest["sources"] == ["template"]
    hidden = "try: import paired_nmn\nexcept ImportError as error: print(error)"
    assert "model.py hides" in run(sys.executable, "-c", hidden, cwd=tmp_path).stdout
    failed = run(
        *script,
        "build",
        "--FoundPairs-threshold",
        "2",
        "--sources",
        "found",
        cwd=tmp_path,
        ok=False,
    )
    assert "is not a number from 0 to 1" in failed.stderr


def test_init_writes_the_committed_file_and_overwrites_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert pipeline_cli.main(["init", "--paths-data", "my #1 data"]) == 1
    assert pipeline_cli.main(["init"]) == 0
    assert pipeline_cli.main(["init", "--sources", "found"]) == 1
    assert "tasks.cfg: exists already" in capsys.readouterr().err
    assert Path("tasks.cfg").read_text() == (ROOT / "tasks.cfg").read_text()


def test_help_is_complete_and_loads_nothing_slow(script):
    shown = run(script[0], "-X", "importtime", script[1], "--help")
    imported = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}
    assert "pipeline.cli" in imported
    assert "usage: paired-nmn demo" in run(*script, "demo", "--help").stdout
    assert not imported & {"torch", "transformers", "spacy", "pandas", "matplotlib"}
    for parser in (model_cli.build_parser(), pipeline_cli.build_parser()):
        [subs] = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
        for name, sub in subs.choices.items():
            assert f"\n    {name} " in shown.stdout and sub.description
            assert [action.dest for action in sub._actions if not action.help] == []


def test_the_example_does_the_whole_job_on_a_csv(tmp_path, models, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(str(ROOT / "examples" / "own_data.py"))
    example["main"](Path("out"), encoder=models / "bert", reader="none", max_steps=2)
    out, err = capsys.readouterr()
    first, last = map(float, re.search(r"went from (\S+) to (\S+)", out).groups())
    assert last < first / 2 and "on 4 questions" in out and Path("out/errors.html").exists()
    assert "There is no test split" in err
    assert re.search(r"\n8 of 25 checked programs cannot give .*\n.*\n.* come to\? +177 ", err)
    questions = paired_nmn.open_version(artifacts="out/artifacts").questions
    assert questions[questions.reject_reason == "given_none"].program.isna().tolist() == [True]


def test_build_takes_a_file_and_settings_and_names_a_bad_one(project, monkeypatch):
    monkeypatch.chdir(project.path)
    Path("tasks.cfg").rename("other.cfg")
    version = paired_nmn.build("other.cfg", sources=["found"], FoundPairs={"threshold": 0.9})
    assert version.id == project.version().id and set(version.pairs.source) == {"found"}
    assert version.pairs.score.min() > 0.9 and version.refused.reason.notna().all()
    with pytest.raises(paired_nmn.InputError, match="'2' is not a number from 0 to 1"):
        paired_nmn.build(FoundPairs_threshold=2)
    with pytest.raises(paired_nmn.InputError, match="--treshold"):
        paired_nmn.build(treshold=2)


def test_many_questions_get_the_answers_of_each_alone():
    answerer, passage = paired_nmn.load_run(RELEASED / "run"), "Ivo hit a 29-yard field goal."
    questions = ["How many field goals?", "Who hit a field goal?"]
    alone = [answerer.ask(passage, question) for question in questions]
    for many in (answerer.ask(passage, questions), answerer.ask([passage] * 2, iter(questions))):
        assert [(e.question, e.answer) for e in many] == [(e.question, e.answer) for e in alone]
    assert answerer.ask(passage, []) == []
    unspecified = answerer.ask(passage, questions, [float("nan"), " "])
    assert [e.answer for e in unspecified] == [e.answer for e in alone]
    with pytest.raises(paired_nmn.InputError, match="1 for passage, 2 for question"):
        answerer.ask([passage], questions)
    with pytest.raises(paired_nmn.InputError, match="at index 1: question: is empty"):
        answerer.ask(passage, ["Who?", None])


def test_a_plain_data_loader_gives_every_pair_once():
    version = paired_nmn.open_version(RELEASED / "version")
    dataset, tied = paired_nmn.PairedDataset(version), []
    for batch in DataLoader(dataset, batch_size=7, shuffle=True):
        for a, b in zip(batch.first.tolist(), batch.second.tolist(), strict=True):
            assert a < batch.size and batch.passages[a] == batch.passages[b]
            tied.append((batch.question_ids[a], batch.question_ids[b]))
    assert sorted(tied) == sorted(version.pairs[["question_id", "partner_id"]].itertuples(False))
    capped = paired_nmn.PairedDataset(version, pairs=["template"], max_partners=1)
    assert len(capped) == len(dataset) and max(len(one.partners) for one in capped) == 1
    assert {pair.source for one in capped for pair in one.pairs} == {"template"}
    held_out = paired_nmn.PairedDataset(version, "validation")
    assert held_out.collate([next(one for one in held_out if not one.pairs)]).first.shape == (0,)


def test_the_api_names_what_is_wrong(tmp_path):
    gold = drop_file(tmp_path / "gold.json", {"birds": ("Two kites.", [KITES])})
    assert paired_nmn.score(gold, {"kites": ("2", "3")}).f1 == 50
    with pytest.raises(paired_nmn.InputError, match="predictions: 'kites' should be text"):
        paired_nmn.score(gold, {"kites": {}})
    steps = "return field goals of Ivo ;return number of #1"
    program = paired_nmn.convert_qdmr("How many field goals did Ivo hit?", steps)
    assert program == "count(find[field goals of Ivo])"
    with pytest.raises(paired_nmn.InputError, match=r"gives no program \(bare_find\)"):
        paired_nmn.convert_qdmr("Who scored?", "return who scored")
    with pytest.raises(paired_nmn.InputError, match="not a run folder"):
        paired_nmn.load_run(tmp_path)


def test_the_training_only_install_lists_all_that_model_imports():
    imported = {
        name.partition(".")[0]
        for path in (ROOT / "model").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in [getattr(node, "module", None) or node.names[0].name]
    }
    listed = set(
        re.findall(r"\w+", blocks("docs/how-to/machines.md", "console")[1].replace("-", "_"))
    )
    assert imported - sys.stdlib_module_names - {"model"} <= listed


def test_a_wheel_holds_every_file_of_the_packages():
    setup = PROJECT["tool"]["setuptools"]
    for package in (name.rstrip("*") for name in setup["packages"]["find"]["include"]):
        folder = ROOT / package
        shipped = {p for glob in setup["package-data"][package] for p in folder.glob(glob)}
        files = {p for p in folder.rglob("*") if p.is_file() and p.suffix not in (".py", ".pyc")}
        assert files <= shipped
