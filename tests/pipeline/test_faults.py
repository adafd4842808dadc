"""Bad settings, kills, full disks and concurrent runs."""

import json
import resource
import shutil
import signal
import socket
import time

import pytest
from helpers import (
    BIN,
    LUIGI,
    ROOT,
    built,
    finish,
    fork,
    free_port,
    needs_fork,
    run,
    start,
    wait_for,
)

import pipeline


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            "[FoundPair]\nthreshold = 0.7",
            "tasks.cfg: [FoundPair]: no such section; did you mean 'FoundPairs'",
        ),
        (
            "[FoundPairs]\ntreshold = 0.7",
            "[FoundPairs] treshold: no such setting; did you mean 'threshold'",
        ),
        (
            "[FoundPairs]\nthreshold = nan",
            "tasks.cfg: [FoundPairs] threshold: 'nan' is not a number",
        ),
        (
            "[GeneratedPairs]\nthreshold = 60",
            "[GeneratedPairs] threshold: '60' is not a number from 0 to 1",
        ),
        ("[Splits]\nseed = 1\nseed = 2", "option 'seed' in section 'Splits' already exists"),
    ],
    ids=range(5),
)
def test_bad_settings_get_one_line_before_any_work(empty_project, config, message):
    empty_project.configure(extra=config)
    [line] = empty_project.build(ok=False).stderr.splitlines()
    assert message in line
    assert not empty_project.artifacts.exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--sources fond", "did you mean 'found'"),
        ("--FoundPairs-threshold -1", "--FoundPairs-threshold: '-1' is not"),
        ("--FoundCandidates-model nobody/nothing", "model 'nobody/nothing': cannot be loaded"),
        ("--FoundCandidates-model partial", "partial: incomplete: it has no tokenizer files"),
        ("--FoundCandidates-judge partial", "files; to do without it, set [FoundCandidates] judge"),
        ("--TemplatePairs-types max,cuont", "did you mean 'count'"),
        ("--FoundCandidates-spacy en_missing", "pipeline 'en_missing' is not installed"),
        ("--paths-train absent.json", "absent.json: No such file"),
        ("--paths-train data/break/QDMR-high-level/dev.csv", "dev.csv: row 2: no 'passage'"),
        (
            "--sources file --FilePairs-path tasks.cfg",
            "tasks.cfg: line 1, column 2: not valid JSON",
        ),
        ("--FoundCandidates-device cuda:99", "device 'cuda:99': not usable"),
        ("--paths-encoding hex", "--paths-encoding: 'hex' is not an encoding"),
        (
            "--sources generated --GeneratedQuestions-checks yes --GeneratedQuestions-reader bert",
            "reader 'bert': was not trained to answer questions",
        ),
        ("--sources file", "[FilePairs] path: not set"),
    ],
)
def test_bad_input_gets_one_line_before_any_work(empty_project, models, flags, message):
    (empty_project.path / "bert").symlink_to(models / "bert")
    partial = empty_project.path / "partial"
    shutil.copytree(models / "bert", partial, ignore=shutil.ignore_patterns("token*", "vocab*"))
    [line] = empty_project.build(*flags.split(), ok=False).stderr.splitlines()
    assert message in line
    assert not empty_project.artifacts.exists()


def test_a_killed_run_keeps_its_finished_shards(empty_project, built_project):
    project = empty_project
    process = fork(*LUIGI, "PairingDataset", cwd=project.path)

    def shards():
        return list(project.artifacts.glob("stages/FoundCandidates/[!.]*.shard-*"))

    wait_for(shards, process)
    process.kill()
    process.communicate()
    finished = {shard: shard.stat().st_ino for shard in shards()}
    assert not (project.artifacts / "tags").exists()
    project.build()
    assert finished.items() <= {shard: shard.stat().st_ino for shard in shards()}.items()
    assert project.version().id == built_project.version().id


@pytest.mark.parametrize("killed", [False, True])
def test_a_write_that_stops_halfway_counts_for_nothing(project, killed):
    version = project.version()
    shutil.rmtree(project.stage("Programs"))

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    # Python ignores SIGXFSZ, so the write fails; with the default restored, it kills as -9 would.
    (project.path / "sitecustomize.py").write_text(
        "import signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)" * killed
    )
    env = {"PYTHONPATH": f"{project.path}:{ROOT}", "PYTHONDONTWRITEBYTECODE": "1"}
    failed = project.build(ok=False, preexec_fn=fill_disk, env=env)
    if killed:
        assert failed.returncode == -signal.SIGXFSZ
    else:
        assert "artifacts/stages/Programs" in failed.stderr and "File too large" in failed.stderr
    reasons = [entry["reason"] for entry in project.json("gc")["folders"]]
    assert reasons.count("left by a killed run") == killed
    assert built(project.build()) == {"Programs"}
    assert project.version() == version


def test_deleted_and_cut_files_are_built_again(project):
    version = project.version()
    (project.stage("FoundPairs") / "pairs.parquet").unlink()
    (project.stage("Splits") / "questions.parquet").write_bytes(b"PAR1")
    with (project.stage("TemplatePairs") / "pairs.parquet").open("r+b") as file:
        file.write(b"X")
    (version.path / "questions.parquet").unlink()
    assert built(project.build()) == {"FoundPairs", "Splits", "TemplatePairs"}
    assert project.json("verify", version.id)["ok"]


def test_runs_at_once_agree_whatever_their_hash_seed_shards_and_workers(
    empty_project, built_project
):
    build, where = (*LUIGI, "PairingDataset", "--FoundCandidates-shards"), empty_project.path
    runs = [
        start(*build, "1", cwd=where, env={"PYTHONHASHSEED": "1"}),
        fork(*build, "2", "--workers", "2", cwd=where),
    ]
    for process in runs:
        assert built_project.version().id in finish(process).stdout
    assert empty_project.json("verify")["ok"]


@pytest.fixture
def held_build(project, monkeypatch):
    """Starts a build that stops in a method of a task, until `project.path / "go"` exists."""

    def hold(task, method, *flags):
        original = getattr(task, method)

        def waiting(*arguments):
            (project.path / "waiting").touch()
            while not (project.path / "go").exists():
                time.sleep(0.01)
            return original(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(task, method, waiting)
            processes.append(fork(BIN / "paired-nmn", "build", "--json", *flags, cwd=project.path))
        wait_for((project.path / "waiting").exists, processes[-1])
        return processes[-1]

    processes = []
    yield hold
    for process in processes:
        process.kill()


@needs_fork
def test_a_build_names_its_own_version_though_another_has_moved_latest(project, held_build):
    first = held_build(pipeline.PairingDataset, "_report", "--sources", "template")
    second = run(BIN / "paired-nmn", "build", "--json", "--sources", "found", cwd=project.path)
    (project.path / "go").touch()
    for result, source in ((finish(first), "template"), (second, "found")):
        named = json.loads(result.stdout)
        assert project.version(named["id"]).manifest["sources"] == [source]
        assert project.version(named["path"]).id == named["id"]


@needs_fork
def test_gc_spares_a_running_builds_stages_until_it_has_ended(project, held_build):
    project.build("--FoundPairs-threshold", "0.9")
    project.build()
    flags = ("--sources", "template", "--Programs-rules", "paper", "--PracticeQuestions-seed", "1")
    process = held_build(pipeline.TemplatePairs, "build", *flags)
    deleted = project.json("gc", "--yes", "--versions")["folders"]
    assert [f["path"].split("/")[2] for f in deleted if f["reason"] != "merged shard"] == [
        "FoundPairs"
    ]
    (project.path / "go").touch()
    assert project.json("verify", json.loads(finish(process).stdout)["id"])["ok"]
    project.build()
    assert any("/Programs/" in entry["path"] for entry in project.json("gc")["folders"])


def test_two_workers_share_the_stages_under_the_central_scheduler(empty_project, built_project):
    project = empty_project
    port = free_port()
    with (project.path / "luigid.log").open("w") as log:
        address = ("--address", "127.0.0.1", "--port", port, "--state-path", project.path / "state")
        scheduler = start(BIN / "luigid", *address, cwd=project.path, stdout=log, stderr=log)

    def listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_for(listening, scheduler)
        project.configure(extra=f"[core]\nscheduler_host = 127.0.0.1\nscheduler_port = {port}")
        workers = [fork(*LUIGI, "PairingDataset", cwd=project.path) for _ in range(2)]
        first, second = map(finish, workers)
        shutil.copytree(project.models / "bert", project.path / "cut")
        (project.path / "cut" / "model.safetensors").write_bytes(b"cut")
        failed = project.build("--FoundCandidates-model", "cut", ok=False)
    finally:
        scheduler.kill()
        scheduler.wait()
    assert all(built_project.version().id in result.stdout for result in (first, second))
    assert len(built(first) | built(second)) == len(built(first)) + len(built(second)) == 8
    assert failed.stderr.count("model 'cut': cannot be loaded") == 1
