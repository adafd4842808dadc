"""What the commands read and write: one's output suits the next, and none destroys anything."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import ROOT

from model.base import Prediction
from model.cli import main
from model.core.tables import TRAIN, VALIDATION, Question
from model.core.versions import Version
from model.evaluation.details import SUFFIXES, answer_rows, read_answers, write_details

PASSAGE = "Zoë ran 3 miles.\nIvo ran 5 miles."
ROWS = "passage,question,answer\nIvo hit 2 goals.,How many goals?,2\nGus ran.,Who ran?,Gus\n"


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests" / "released" / "format-4", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for name in ("mine.csv", "other.csv"):
        Path(name).write_text(ROWS)


@pytest.fixture
def command(capsys):
    def printed(line, status=0):
        capsys.readouterr()
        assert main(shlex.split(line)) == status
        return capsys.readouterr()

    return printed


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("predict run mine.csv --out run/run.json", "a run's own"),
        ("predict run mine.csv --out run/trained_on.json", "a run's own"),
        ("predict run mine.csv --out run/metrics.jsonl", "a run's own"),
        ("predict run mine.csv --out run/model.safetensors", "a run's own"),
        ("predict run mine.csv --out run/encoder/added_tokens.json", "a run's own"),
        ("predict starter mine.csv --out link/../run.json", "a run's own"),
        ("predict run mine.csv --out link/config.json", "a run's own"),
        ("predict run mine.csv --out version/manifest.json", "in a version"),
        ("predict run mine.csv --out version/new.csv", "in a version"),
        ("predict run mine.csv --out ./mine.csv", "also the input"),
        ("predict run mine.csv --out other.csv", "no earlier output"),
        ("predict run mine.csv --out drop.json", "no earlier output"),
        ("predict run mine.csv --out latest", "no earlier output"),
        ("predict run mine.csv --out stage.parquet", "no earlier output"),
        ("predict run mine.csv --out run", "no earlier output"),
        ("predict run mine.csv --out answers.xlsx", "end in .json or .parquet or .csv"),
        ("predict run mine.csv --out answers.tsv", "end in .json"),
        ("evaluate run --artifact version --details mine.csv", "no earlier output"),
        ("evaluate run --artifact version --html errors.pdf", "end in .html"),
        ("explain run --passage page.html --question Who? --html page.html", "also the input"),
        ("train --artifact version --out version", "in a version"),
        ("train --artifact version --out run/encoder/inner", "a run's own"),
        ("train --artifact version --out run --overwrite --encoder link", "would be lost"),
    ],
)
def test_no_output_costs_a_run_a_version_or_an_input(command, tmp_path, line, cause):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    Path("link").symlink_to("run/encoder")
    Path("drop.json").write_text(json.dumps({"p": {"passage": "Gus ran.", "qa_pairs": []}}))
    Path("latest").write_text("1da11a4815ac")
    Path("page.html").write_text("Gus ran.")
    shutil.copy("version/pairs.parquet", "stage.parquet")
    before = files()
    assert cause in command(line, status=1).err
    assert files() == before


def test_the_starter_is_never_trained_over(command, monkeypatch):
    monkeypatch.setattr("model.runs.STARTER_FOLDER", Path("run"))
    assert "a run's own" in command("train --artifact version --out run --overwrite", 1).err


def test_answers_are_written_again_and_scored_alike_in_every_format(command):
    scores = set()
    for out in ("run/answers.json", "answers", *(f"answers{suffix}" for suffix in SUFFIXES)):
        for _ in range(2):
            command(f"predict run mine.csv --out {out}")
        printed = command(f"score mine.csv {out}")
        scores.add(printed.out)
        assert not printed.err
    assert len(scores) == 1
    assert "no 'question_id'" in command("score mine.csv other.csv", 1).err


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_table_gives_back_the_very_answers(suffix):
    spans = [[""], ["-5"], ["-5 million"], ["=1"], ["'tis"], ["007"], ["a", "b"], ["a; b", "c"]]
    spans += [['Zoë, "Z"'], ["N/A"], ["1,200"]]
    answers = {f"-q{at}": answer for at, answer in enumerate(spans)}
    asked = [Question(key, "p", "Which, or what?") for key in answers]
    rows = answer_rows(asked, [Prediction(None, tuple(answer)) for answer in spans])
    write_details(rows, path := Path(f"answers{suffix}"))
    assert read_answers(path) == answers


def test_a_table_saved_again_is_scored_unless_it_has_two_answers_to_one_question(command):
    Path("gold.csv").write_text("id,passage,question,answer\n1,Al ran.,Who?,Al\n2,Bo.,Who?,Bo\n")
    Path("answers.csv").write_text(rows := "Prediction;Question ID\r\nAl;1\r\n;2\r\n")
    assert "F1 50.00" in command("score gold.csv answers.csv").out
    Path("answers.csv").write_text(f"{rows}Bo;2\r\n")
    assert "row 4: an earlier row has another" in command("score gold.csv answers.csv", 1).err


def test_evaluate_says_how_a_file_is_scored(command):
    shutil.copy("mine.csv", "my file.csv")
    advice = command("evaluate run 'my file.csv'", 1).err.partition("run: ")[2]
    first, second = (line.removeprefix("python -m model ") for line in advice.split(" && "))
    command(first)
    assert "on 2 questions" in command(second).out
    assert "mine.csv: is a file, where a run" in command("predict mine.csv run", 1).err


@pytest.mark.parametrize(
    ("encoding", "flag"), [("utf-8-sig", ""), ("utf-16", ""), ("cp1252", "--encoding cp1252")]
)
def test_explain_reads_a_file(command, encoding, flag):
    Path("my doc").write_text(f"{PASSAGE}\n", encoding, newline="\r\n")
    asked = f"explain run --json --question 'Who ran?' {flag} --passage"
    assert command(f"{asked} 'my doc'").out == command(f"{asked} '{PASSAGE}'").out


def test_explain_never_answers_from_a_files_name(command):
    asked = "explain run --question 'Who ran?' --passage"
    for name in ("doc.txt", "notes/doc.pdf", "'my doc.txt'"):
        assert "No such file" in command(f"{asked} {name}", 1).err
    Path("doc.txt").write_text(PASSAGE, "cp1252")
    assert "doc.txt: line 1: not UTF-8 text" in command(f"{asked} doc.txt", 1).err
    command(f"{asked} '{'Gus ran. ' * 40}'")  # longer than any name


def test_predict_says_which_passages_were_trained_on(command):
    version = Version.open("version")
    passages = {q.split: version.passages()[q.passage_id] for q in version.questions() if q.program}
    rows = [{"id": s, "passage": passages[s], "question": "Who?"} for s in (VALIDATION, TRAIN)]
    rows[1]["passage"] = rows[1]["passage"].removesuffix(".")
    Path("asked.json").write_text(json.dumps(rows))
    warning = "run was trained on the passages of 1 of the 2 questions, such as train,"
    assert warning in command("predict run asked.json").err
    assert "trained on" not in command("predict run mine.csv").err
