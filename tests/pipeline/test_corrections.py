"""Corrections, the refused candidates that a version keeps, and a user's own pairs."""

import json
import shutil

import pytest
from helpers import built

from model.core.errors import InputError
from model.core.tables import Question
from model.core.versions import Version
from pipeline.corrections import Correction, chosen_programs, correct_programs, read_corrections
from pipeline.pairs.from_file import read_file_pairs, read_lines
from pipeline.sources.datafile import DataFile


def corrected(project, name, text):
    (project.path / name).write_text(text)
    return project.build("--Corrections-path", name)


def ends(pair):
    return frozenset((pair.question_id, pair.partner_id))


def test_a_veto_removes_both_directions_and_reruns_nothing(project):
    before = project.version().pairs()
    directed = {(pair.question_id, pair.partner_id) for pair in before}
    mutual = next(p for p in before if (p.partner_id, p.question_id) in directed)
    partners = [pair.partner_id for pair in before]
    lone = next(p for p in before if p.source == "template" and partners.count(p.partner_id) == 1)
    result = corrected(
        project,
        "fix.csv",
        f"question_id;partner_id;veto\n{mutual.question_id};{mutual.partner_id};TRUE\n"
        f"{lone.partner_id};{lone.question_id};yes\n{lone.question_id};nobody;1\n"
        f"{before[-1].question_id};{before[-1].partner_id};FALSE\n",
    )
    version, vetoed = project.version(), {ends(mutual), ends(lone)}
    assert built(result) == set()
    assert version.pairs() == [pair for pair in before if ends(pair) not in vetoed]
    assert {ends(row) for row in version.refused() if row.reason == "vetoed"} == vetoed
    assert lone.partner_id not in {question.question_id for question in version.questions()}
    [warning] = result.stderr.splitlines()
    assert "fix.csv: row 4: matches nothing" in warning and "nobody" in warning
    assert version.manifest["inputs"][-1]["file"] == "fix.csv"
    assert len(version.manifest["corrections"]["unmatched"]) == 1


def test_programs_are_set_and_removed_and_only_later_stages_rerun(project):
    project.build("--sources", "template")
    before = project.version()
    changed, removed = list(dict.fromkeys(pair.question_id for pair in before.pairs()))[:2]
    argument = before.question(changed).question.rstrip("?")
    program = f"count(find[{argument}])"
    lines = [
        {"question_id": changed, "program": program},
        {"question_id": removed, "program": "none", "note": "two readings"},
        {"question_id": "absent", "program": "none"},
    ]
    project.configure("template")
    result = corrected(project, "fix.jsonl", "\n".join(map(json.dumps, lines)))
    version = project.version()
    assert "TemplatePairs" in built(result) and not built(result) & {"Questions", "Splits"}
    assert version.question(changed).program == program
    assert version.question(removed).reject_reason == "given_none"
    assert {p.argument for p in version.pairs() if p.question_id == changed} == {argument}
    assert removed not in {key for pair in version.pairs() for key in ends(pair)}
    assert "line 3: matches nothing: no question has the id 'absent'" in result.stderr
    printed = project.tool("diff", before.id, version.id, "--examples", "99").stdout
    lost = next(pair for pair in before.pairs() if pair.question_id == removed)
    assert all(key in printed for key in (changed, removed, lost.partner_id, "fix.jsonl"))


def test_an_argument_with_no_word_of_its_question_is_refused(project):
    (project.path / "fix.csv").write_text("question_id,program\ngame03-q1,count(find[penalties])")
    [error] = project.build("--Corrections-path", "fix.csv", ok=False).stderr.splitlines()[1:]
    assert "fix.csv: row 2: find[penalties]: an argument points at words of the question" in error


def test_a_correction_holds_for_a_questions_repeats():
    first = Question("a", "p", "Who?", program="spans(find)")
    questions = [first, Question("b", "p", "who?", repeat_of="a"), Question("c", "p", "Why?")]
    line = Correction("line 1", "b", "count(find)", "", None)
    corrected = correct_programs(questions, chosen_programs(questions, [line], "fix.jsonl"))
    assert [q.program for q in corrected] == ["count(find)", "count(find)", None]
    for key in "ab":
        with pytest.raises(InputError, match=f"line 2: line 1 gives {key} another program"):
            chosen_programs(questions, [line, Correction("line 2", key, "none", "", None)], "fix")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('{"question_id": "a", "programme": "none"}', "line 1: unknown key .* mean 'program'"),
        ('{"question_id": "a", "program": "count(count)"}', "line 1: its program"),
        ('{"question_id": "a", "veto": true}', "a veto needs a 'partner_id'"),
        ('{"question_id": "a", "partner_id": "b", "veto": "maybe"}', "true or false, not 'maybe'"),
        ('{"program": "none"}', "no 'question_id'"),
    ],
)
def test_a_correction_that_cannot_be_understood_is_an_error(tmp_path, lines, message):
    (tmp_path / "fix.jsonl").write_text(lines)
    with pytest.raises(InputError, match=message):
        read_corrections(DataFile(tmp_path / "fix.jsonl"))


@pytest.mark.parametrize(
    ("key", "message"), [("veto", r"goes in \[Corrections\]"), ("nodes", "did you mean 'node'")]
)
def test_an_unknown_key_in_a_pairs_file_is_an_error(tmp_path, key, message):
    (tmp_path / "p.jsonl").write_text(json.dumps({"question_id": "a", "partner_id": "b", key: 1}))
    with pytest.raises(InputError, match=f"line 1: unknown key '{key}'.*{message}"):
        read_lines(DataFile(tmp_path / "p.jsonl"))


def test_files_of_instructions_saved_by_pandas_on_a_mac(tmp_path):
    (tmp_path / "fix.csv").write_text("question_id,program\n1.0,spans(find[Zoe\u0308])\n")
    [line] = read_corrections(DataFile(tmp_path / "fix.csv"))
    assert (line.question_id, line.program) == ("1", "spans(find[Zo\u00eb])")
    (tmp_path / "p.csv").write_text("question_id,partner_id,node\n1.0,2.0,0.0\n")
    asked = [Question(key, "p", "Who?", program="spans(find)") for key in "12"]
    [pair] = read_file_pairs(DataFile(tmp_path / "p.csv"), asked).pairs
    assert (pair.question_id, pair.partner_id, pair.node) == ("1", "2", 0)


def test_a_partners_argument_needs_a_word_of_its_question(tmp_path):
    rows = [f"a,Which kites flew?,spans(find[{word}])\n" for word in ("kites", "zebras")]
    (tmp_path / "p.csv").write_text(
        "question_id,partner_question,partner_program\n" + "".join(rows)
    )
    asked = Question("a", "p", "How many kites?", program="count(find[kites])")
    pairing = read_file_pairs(DataFile(tmp_path / "p.csv"), [asked])
    assert [pair.partner_argument for pair in pairing.pairs] == ["kites"]
    assert [(row.place, row.reason) for row in pairing.set_aside] == [("row 3", "bad_program")]


def test_a_build_names_the_questions_that_are_too_long_to_train_on(empty_project):
    rows = f"a,Bo ran.,Who ran?,Bo\nb,Cy ran.,Who ran{' and ran' * 40}?,Cy\n"
    (empty_project.path / "mine.csv").write_text(f"id,passage,question,answer\n{rows}")
    warnings = empty_project.build("--sources=template", "--paths-train=mine.csv").stderr
    assert "1 questions, such as b, seem" in warnings and "question_tokens=83" in warnings


def test_a_copy_of_a_version_keeps_its_refused_candidates(built_project, tmp_path):
    copy = Version.open(shutil.copytree(built_project.version().path, tmp_path / "copy"))
    counts = copy.manifest["stages"]["FoundPairs"]["counts"]
    found = [row for row in copy.refused() if row.source == "found"]
    assert len(found) == sum(n for key, n in counts.items() if key.startswith("refused.")) > 0
    assert all(row.partner_question == copy.question(row.partner_id).question for row in found[:5])
