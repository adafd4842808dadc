"""The examples of the docs, run as written, with tiny models in place of pretrained ones."""

import configparser
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import BIN, ROOT, blocks, every_block, needs_fork, run

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.fixture
def shell(models, monkeypatch):
    """Runs a block of commands, and returns what they print."""

    def printed(block):
        out = ""
        for line in block.replace("\\\n", "").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                monkeypatch.chdir(*arguments)
            elif program == "make":  # test_makefile.py runs these
                assert f"\n{arguments[0]}: " in (ROOT / "Makefile").read_text()
            elif program != "source":
                if arguments[0] == "train":
                    own = ["--set=reader=none", "--encoder", models / "bert"]
                    arguments += ["--max-steps=2", *own * ("--init" not in arguments)]
                out += run(
                    BIN / program if (BIN / program).exists() else program, *arguments
                ).stdout
        return out

    return printed


@needs_fork
def test_the_readme(project, shell, starter, monkeypatch):
    monkeypatch.chdir(project.path)
    assert {kind for kind, _ in every_block("README.md")} == {"sh", "text"}
    printed = shell("".join(blocks("README.md", "sh")))
    assert "Run:     starter\nAnswer:" in printed and "Finished after 2 updates" in printed


@needs_fork
def test_the_tutorial(tmp_path, shell, starter, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    printed = ""
    for kind, text in every_block("docs/tutorial.md"):
        if kind == "sh":
            printed += shell(text)
        elif kind == "ini":
            settings = configparser.ConfigParser()
            settings.read("tasks.cfg")
            settings.read_string(text)
            with Path("tasks.cfg").open("w") as file:
                settings.write(file)
        elif kind == "csv":
            shown = set(text.splitlines())
            assert any(shown <= {*file.read_text().splitlines()} for file in Path().glob("*.csv"))
        else:
            assert kind == "text"
    for said in ("8 of 25 checked programs", "Programs changed: 6", "The second run mended"):
        assert said in printed
    assert "Asked:   What do the revenues of 2021 and 2022 come to?" in printed
    assert pd.read_csv("answers.csv").domain.notna().sum() == 34
    assert "Corrected 6 programs" in shell("paired-nmn build")


def test_the_threshold_loop(project, shell, monkeypatch):
    monkeypatch.chdir(project.path)
    printed = shell(*blocks("docs/how-to/pairs.md", "sh"))
    assert f"Training on version {project.version('tight').id}" in printed
    assert project.version("tight").id != project.version("loose").id
    assert Path("sweep.png").stat().st_size


def test_training_and_scoring(project, shell, monkeypatch):
    monkeypatch.chdir(project.path)
    assert "Answer:" in shell("".join(blocks("docs/how-to/training.md", "sh")))
    assert all(Path(name).stat().st_size for name in ("why.html", "errors.csv", "errors.html"))


def test_own_questions(empty_project):
    (empty_project.path / "mine.json").write_text(*blocks("docs/how-to/questions.md", "json"))
    empty_project.build("--paths-train", "mine.json", "--sources", "template")
    assert [pair.argument for pair in empty_project.version().pairs()] == ["red kites"]


def test_own_partners_and_corrections(project):
    (project.path / "pairs.jsonl").write_text(*blocks("docs/how-to/pairs.md", "jsonl"))
    (project.path / "fix.jsonl").write_text(*blocks("docs/how-to/questions.md", "jsonl"))
    project.build(*(flags := ["--sources", "file", "--FilePairs-path", "pairs.jsonl"]))
    assert project.version().manifest["counts"]["pairs"] == {"file": 2}
    project.build(*flags, "--Corrections-path", "fix.jsonl")
    applied = project.version().manifest["corrections"]
    assert applied == {"programs": 2, "vetoed": 1, "unmatched": []}


def test_the_python_examples(built_project, starter, monkeypatch):
    monkeypatch.chdir(built_project.path)
    names, tiny = {}, str(built_project.models / "bert")
    exec(*blocks("docs/reference/python.md", "python"), names)
    assert names["result"].steps and len(names["version"].pairs)
    [own_model] = blocks("docs/how-to/own-model.md", "python")
    exec(own_model.replace("sentence-transformers/all-MiniLM-L6-v2", tiny), names)
    assert names["loss"] > 0


def test_the_lists_are_those_of_the_code():
    for path, text in runpy.run_path(str(ROOT / "docs" / "write_lists.py"))["pages"]().items():
        assert path.read_text() == text, "run: python docs/write_lists.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!find|#REF)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings}
