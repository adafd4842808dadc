"""The daily loop: build, sweep, change, diff, tag."""

import json
import shlex
import shutil
import sys

import pytest
from helpers import BIN, LUIGI, PIPELINE, built, drop_file, run

from model.core.glossary import REFUSALS, REJECT_REASONS, RULES
from pipeline.store.outputs import read_record, write_record

HIGH = ("--FoundPairs-threshold", "0.99")


def test_importing_reads_no_settings(tmp_path):
    (tmp_path / "tasks.cfg").write_text("no section")
    named = {"LUIGI_CONFIG_PATH": "tasks.cfg"}
    code = (
        "import paired_nmn; "
        "print(paired_nmn.convert_qdmr('How many kites?', 'return kites ;return number of #1'))"
    )
    assert (
        run(sys.executable, "-c", code, cwd=tmp_path, env=named).stdout
        == "count(project(find[kites]))\n"
    )
    failed = run(*LUIGI, "PairingDataset", cwd=tmp_path, ok=False)
    assert failed.stderr.startswith("ERROR: tasks.cfg: File contains no section headers")


def test_a_version_keeps_the_promises_of_its_format(built_project):
    version = built_project.version()
    questions = {question.question_id: question for question in version.questions()}
    assert len(questions) == len(version.table("questions"))
    assert all(bool(q.program) != bool(q.reject_reason) for q in questions.values())
    assert len({(q.passage_id, q.split) for q in questions.values()}) == len(version.passages())
    assert {pair.source for pair in version.pairs()} == {"found", "template"}
    for pair in version.pairs():
        ours, theirs = questions[pair.question_id], questions[pair.partner_id]
        assert (ours.split, theirs.split, ours.passage_id) == ("train", "train", theirs.passage_id)
    probed = version.table("probes")["question_id"].to_pylist()
    assert {questions[key].split for key in probed} == {"validation", "test"}
    assert {"torch", "spacy", "bert-score"} <= version.manifest["libraries"].keys()


def test_the_glossary_defines_every_name_in_a_version(built_project):
    version = built_project.version()
    asked = [question for question in version.questions() if question.origin == "drop"]
    assert {q.program_rule for q in asked if q.program} <= RULES.keys()
    assert {q.reject_reason for q in asked if not q.program} <= REJECT_REASONS.keys()
    assert {row.reason for row in version.refused()} <= REFUSALS.keys()


def test_a_threshold_change_reruns_one_stage_without_models_and_going_back_is_free(project):
    first = project.version().id
    [stale] = [row for row in project.json("status", *HIGH) if row["would_run"]]
    assert (stale["stage"], stale["reasons"]) == ("FoundPairs", ["setting threshold: 0.6 -> 0.99"])
    changed = project.build(*HIGH, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in changed.stderr.splitlines()}
    assert built(changed) == {"FoundPairs"}
    assert "pyarrow" in imported and not imported & {"torch", "spacy", "transformers"}
    second = project.version()
    assert second.id != first and second.id in changed.stdout

    difference = project.json("diff", first, "latest")
    assert difference["settings"] == {"FoundPairs.threshold": [0.6, 0.99]}
    before, after = difference["counts"]["pairs.found"]
    assert len(difference["pairs"]["lost"]) == before - after > 0
    assert difference["pairs"]["gained"] == []
    assert f"Pairs lost: {before - after}" in project.tool("diff", first, "latest").stdout
    cuts = project.json("sweep", "--thresholds", "0.6,0.99")["found"]
    assert [cut["pairs"] for cut in cuts] == [before, after]
    assert cuts[1]["first_dropped"]["score"] <= 0.99 < cuts[1]["last_kept"]["score"]
    assert project.tool("sweep", first).stdout == project.tool("sweep").stdout

    project.tool("tag", "latest", "strict")
    back = project.build()
    assert built(back) == set() and first in back.stdout
    tags = {row["id"]: row["tags"] for row in project.json("versions")}
    assert tags == {first: ["latest"], second.id: ["strict"]}


def test_a_stage_runs_alone_and_prints_the_command_that_publishes_it(project):
    project.configure("template")
    for expected in ({"FoundPairs"}, set()):
        alone = project.luigi("FoundPairs", "--threshold", "0.99")
        assert built(alone) == expected and "paired_questions" in alone.stdout
    program, *arguments = shlex.split(alone.stdout.splitlines()[-1])
    assert built(run(BIN / program, *arguments, cwd=project.path)) == set()
    assert project.version().manifest["settings"]["FoundPairs"]["threshold"] == 0.99


def test_an_input_edited_in_place_reruns_what_follows_from_it(project):
    project.configure("template")
    path = project.data / "break" / "QDMR-high-level" / "train.csv"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:40]))
    reasons = {row["stage"]: row["reasons"] for row in project.json("status") if row["would_run"]}
    assert reasons["Programs"][0].startswith("input changed: data/break")
    assert reasons["TemplatePairs"] == ["follows Programs"]
    first = project.version().id
    following = {"SearchedPrograms", "PracticeQuestions", "TemplatePairs"}
    assert built(project.build()) == {"Programs", *following}
    assert project.json("diff", first, "latest")["programs"]["lost"]


def test_a_hub_models_new_revision_reruns_its_stage_and_a_lost_model_does_not(
    project, models, monkeypatch
):
    cached = project.path / "hub" / "models--made-up--bert"
    named = ("--FoundCandidates-model", "made-up/bert", "--FoundCandidates-layers", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(cached.parent))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(cached.parent))

    def release(revision):
        shutil.copytree(models / "bert", cached / "snapshots" / revision)
        (cached / "refs").mkdir(exist_ok=True)
        (cached / "refs" / "main").write_text(revision)

    def stale():
        rows = project.json("status", *named)
        return {row["stage"]: row["reasons"] for row in rows if row["would_run"]}

    release("a" * 40)
    assert built(project.build(*named)) == {"FoundCandidates", "FoundPairs"}
    assert stale() == {}
    release("b" * 40)
    assert stale() == {
        "FoundCandidates": ["input changed: made-up/bert"],
        "FoundPairs": ["follows FoundCandidates"],
    }
    shutil.rmtree(cached)
    assert built(project.build(*named, *HIGH)) == {"FoundPairs"}


def test_show_and_verify_work_on_a_lone_copy(built_project, tmp_path):
    shutil.copytree(built_project.version().path, tmp_path / "copy")

    def tool(*arguments, ok=True):
        return run(sys.executable, "-m", "pipeline", *arguments, "copy", cwd=tmp_path, ok=ok)

    shown = json.loads(tool("show", "--json").stdout)
    groups = [*shown["program_types"].values(), *shown["reject_reasons"].values()]
    assert sum(group["test"] for group in groups) == shown["counts"]["questions"]["test"] == 55
    assert "count(find)" in tool("show").stdout
    assert {source: own["ties"] for source, own in shown["ties"].items()} == shown["counts"][
        "pairs"
    ]
    templates = shown["ties"]["template"]
    assert 0 < templates["identical_arguments"] < 100
    assert "files match" in tool("verify").stdout
    with (tmp_path / "copy" / "pairs.parquet").open("r+b") as file:
        file.write(b"X")
    assert "pairs.parquet: differs" in tool("verify", ok=False).stderr


def test_gc_shows_first_and_spares_what_is_in_use(project):
    project.build(*HIGH)
    project.build()
    versions = project.json("versions")
    listed = {entry["path"]: entry["reason"] for entry in project.json("gc")["folders"]}
    assert [path.split("/")[2] for path, why in listed.items() if why == "unused"] == ["FoundPairs"]
    assert all((project.path / path).exists() for path in listed)
    project.tool("gc", "--yes")
    assert not any((project.path / path).exists() for path in listed)
    assert project.json("versions") == versions and built(project.build()) == set()
    project.tool("gc", "--yes", "--versions")
    assert [row["tags"] for row in project.json("versions")] == [["latest"]]


def test_rebuild_forces_one_stage_and_outdates_others_only_if_it_changed(project):
    (project.stage("Splits") / "questions.parquet").unlink()
    same = project.tool("rebuild", "Splits", "--json")
    assert built(same) == {"Splits"} and json.loads(same.stdout)["outdated"] == []
    # As if other code had built it: a whole output with other rows.
    folder = project.stage("Programs")
    record = read_record(folder)
    (folder / "stage.json").unlink()
    shutil.copy(project.stage("Splits") / "questions.parquet", folder)
    write_record(folder, record)
    outdated = project.json("rebuild", "Programs")["outdated"]
    assert [path.split("/")[2] for path in outdated] == [
        "FoundCandidates",
        "FoundPairs",
        "PracticeQuestions",
        "SearchedPrograms",
        "TemplatePairs",
    ]
    assert "did you mean 'Splits'" in project.tool("rebuild", "splt", ok=False).stderr


@pytest.mark.parametrize("name", ["latest", "../up", "0123456789ab"])
def test_bad_tags_are_refused(built_project, name):
    assert name in built_project.tool("tag", "latest", name, ok=False).stderr


def test_own_questions_programs_and_partners(empty_project):
    project = empty_project
    given = "count(find[red [kites\\]])"
    qas = [
        {"question": "How many red kites?", "query_id": "k", "program": given},
        {"question": "Why?"},
    ]
    drop_file(project.path / "mine.json", {"birds": ("Two kites flew.", qas)})
    partner = {"partner_question": "Which kites?", "partner_program": "spans(find[kites])"}
    (project.path / "pairs.jsonl").write_text(json.dumps({"question_id": "k", **partner}))
    (project.path / "other.cfg").write_text(
        "\ufeff[paths]\ndata = nothing\ntrain = mine.json  # 100% mine\n"
        "[PairingDataset]\nsources = file\n[FilePairs]\npath = pairs.jsonl\n"
    )
    run(BIN / "paired-nmn", "build", cwd=project.path, env={"LUIGI_CONFIG_PATH": "other.cfg"})
    version = project.version()
    assert [q.program for q in version.questions()] == [given, None, "spans(find[kites])"]
    assert [(pair.source, pair.argument) for pair in version.pairs()] == [("file", "red [kites]")]
    assert not (project.path / "nothing").exists()


def test_own_questions_never_learn_from_the_sample(tmp_path):
    drop_file(tmp_path / "mine.json", {"birds": ("Two kites flew.", [{"question": "Why?"}])})
    planned = run(*PIPELINE, "status", "--json", "--paths-train", "mine.json", cwd=tmp_path)
    reasons = {row["stage"]: row["reasons"] for row in json.loads(planned.stdout)}
    assert reasons["QuestionGenerator"] == [
        "missing, to be downloaded: artifacts/data/squad/train-v1.1.json"
    ]


def test_each_file_has_its_own_encoding_which_is_part_of_the_fingerprint(empty_project):
    project = empty_project
    files = {
        "paths-train": "id,passage,question,answer\nk,Two cafés opened.,How many cafés?,2\n",
        "paths-test": "id,passage,question,answer\nt,Zoë left.,Who left?,Zoë\n",
        "Corrections-path": "question_id,program\nk,count(find[cafés])\n",
        "FilePairs-path": "question_id,partner_question,partner_program\n"
        "k,Café?,spans(find[Café])\n",
        "Programs-wordings": "wording,program\nWho left?,spans(find[left])\nZoë?,none\n",
    }
    flags = [f"--{key}={key}.csv" for key in files]

    def build(in_cp1252, *named, ok=True):
        for key, text in files.items():
            (project.path / f"{key}.csv").write_text(text, "cp1252" if key in in_cp1252 else "utf8")
        return project.build(*flags, *named, ok=ok)

    project.configure("file")
    assert "paths-train.csv: line 2: not UTF-8" in build(["paths-train"], ok=False).stderr
    build(["paths-train"], "--paths-encoding=Windows-1252")
    version = project.version()
    assert [(pair.argument, pair.partner_argument) for pair in version.pairs()] == [
        ("cafés", "Café")
    ]
    assert sorted(version.passages().values()) == ["Two cafés opened.", "Zoë left."]
    others = "paths-test Corrections FilePairs Programs-wordings".split()
    build([*files][1:], *(f"--{key}-encoding=cp1252" for key in others))
    assert project.version().id == version.id
    build(["paths-test"], "--paths-test-encoding=cp1252")
    build(["paths-test"], "--paths-test-encoding=cp1251")
    assert "Zo\u043b left." in project.version().passages().values()


def test_an_edited_spacy_pipeline_reruns_the_scores(project):
    def scores(version):
        (project.path / "names").mkdir(exist_ok=True)
        (project.path / "names" / "meta.json").write_text(json.dumps({"version": version}))
        rows = project.json("status", "--FoundCandidates-spacy", "names")
        return next(row["fingerprint"] for row in rows if row["stage"] == "FoundCandidates")

    assert scores("1") == scores("1") != scores("2")
