"""The examples of docs/pipeline.md, run as written."""

import inspect
import re
import shlex

from helpers import BIN, ROOT, run

import pipeline

PAGE = (ROOT / "docs" / "pipeline.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_threshold_loop(project, models):
    for line in blocks("sh")[1].splitlines():
        program, *arguments = shlex.split(line)
        tiny = ["--encoder", models / "bert"] if "train" in arguments else []
        result = run(BIN / program, *arguments, *tiny, cwd=project.path)
    assert f"Training on version {project.version('tight').id}" in result.stdout
    assert project.version("tight").id != project.version("loose").id


def test_own_questions(empty_project):
    (empty_project.path / "mine.json").write_text(blocks("json")[0])
    empty_project.build("--paths-train", "mine.json", "--sources", "template")
    assert [pair.argument for pair in empty_project.version().pairs()] == ["red kites"]


def test_own_partners(project):
    assert blocks("python") == [inspect.getsource(pipeline.FilePairs)]
    (project.path / "pairs.jsonl").write_text(blocks("jsonl")[0])
    project.build("--sources", "file", "--FilePairs-path", "pairs.jsonl")
    assert project.version().manifest["counts"]["pairs"] == {"file": 2}


def test_a_source_from_outside_the_package(project):
    (project.path / "mine.py").write_text(
        "import pipeline\n"
        "class MyPairs(pipeline.PairSource):\n"
        "    def pairing(self):\n"
        "        ids = 'game03-q1', 'game03-q2'\n"
        "        return pipeline.Pairing([pipeline.Pair(*ids, 'mine', 'given', 0, 0, 'a', 'b')])\n"
        "pipeline.SOURCES['mine'] = MyPairs\n"
    )
    command = ("-m", "luigi", "--module", "mine", "PairingDataset", "--sources", "mine")
    run(BIN / "python", *command, cwd=project.path)
    assert not any(row["would_run"] for row in project.json("status", *command[2:4], *command[5:]))
    assert project.json("show")["counts"]["pairs"] == {"mine": 1}
