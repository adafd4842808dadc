"""The examples of the docs, run as written."""

import re
import shlex
import shutil

from helpers import BIN, ROOT, run

PAGE = (ROOT / "docs" / "pipeline.md").read_text()
TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text()


def blocks(language, page=PAGE):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def test_the_threshold_loop(project, models):
    for line in blocks("sh")[1].splitlines():
        program, *arguments = shlex.split(line)
        tiny = ["--set=reader=none", "--encoder", models / "bert"] if "train" in arguments else []
        result = run(BIN / program, *arguments, *tiny, cwd=project.path)
    assert f"Training on version {project.version('tight').id}" in result.stdout
    assert project.version("tight").id != project.version("loose").id


def test_own_questions(empty_project):
    (empty_project.path / "mine.json").write_text(
        blocks("json", (ROOT / "docs" / "input.md").read_text())[0]
    )
    empty_project.build("--paths-train", "mine.json", "--sources", "template")
    assert [pair.argument for pair in empty_project.version().pairs()] == ["red kites"]


def test_own_partners(project):
    (project.path / "pairs.jsonl").write_text(blocks("jsonl")[0])
    project.build("--sources", "file", "--FilePairs-path", "pairs.jsonl")
    assert project.version().manifest["counts"]["pairs"] == {"file": 2}


def test_corrections(project):
    (project.path / "fix.jsonl").write_text(blocks("jsonl")[1])
    (project.path / "pairs.jsonl").write_text(blocks("jsonl")[0])
    flags = ["--FilePairs-path", "pairs.jsonl", "--Corrections-path", "fix.jsonl"]
    project.build("--sources", "file", *flags)
    applied = project.version().manifest["corrections"]
    assert applied == {"programs": 2, "vetoed": 1, "unmatched": []}


def test_the_tutorial(tmp_path, models):
    for name in ("reports.csv", "corrections.csv"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    printed = ""
    for line in "".join(blocks("sh", TUTORIAL)).splitlines():
        program, *arguments = shlex.split(line)
        tiny = (
            ["--set=reader=none", "--encoder", models / "bert", "--max-steps", "2"]
            if "train" in arguments
            else []
        )
        printed += run(BIN / program, *arguments, *tiny, cwd=tmp_path).stdout
    for said in ("8 of 25 checked programs", "Programs changed: 6", "The second run mended"):
        assert said in printed
    assert "Asked:   What do the revenues of 2021 and 2022 come to?" in printed
    assert (tmp_path / "answers.csv").read_text().count("\n") == 1 + 34
