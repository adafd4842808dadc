"""The trainer as users run it: end to end, killed, resumed and on two processes."""

import json
import os
import shutil
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from helpers import (
    BIN,
    MODEL,
    ROOT,
    built,
    drop_file,
    finish,
    fork,
    on_two_processes,
    run,
    start,
    wait_for,
)
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from model import weights as weight_files
from model.cli import main
from model.core.errors import InputError
from model.core.files import claim
from model.training import distributed
from model.training.loop import Trainer

STEPS = 20
SMALL_BATCHES = ("batch_questions=14", "practice=1", "max_partners=2")


def metrics(folder):
    path = folder / "metrics.jsonl"
    lines = path.read_text().splitlines(keepends=True) if path.exists() else []
    return [json.loads(line) for line in lines if line.endswith("\n")]


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


@pytest.fixture(scope="module")
def train(built_project, models):
    """The arguments of a short run with dropout, which crosses an epoch's end."""

    def arguments(out, *more):
        version = ("--artifact", built_project.version().path, "--encoder", models / "bert")
        settings = ("checkpoint_every=4", "reader=none", "encoder_dropout=0.1", *SMALL_BATCHES)
        words = ("train", *version, "--out", out, "--max-steps", STEPS, "--set", *settings, *more)
        return list(map(str, words))

    return arguments


@pytest.fixture(scope="module")
def unbroken(train, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    assert main(train(out)) == 0
    return out


@pytest.fixture
def refused(capsys):
    def message(*arguments):
        capsys.readouterr()
        assert main(list(map(str, arguments))) == 1
        return capsys.readouterr().err.splitlines()[-1]

    return message


def test_from_raw_files_to_scores(project, models, tmp_path_factory, capsys):
    project.configure("found,template,generated", "[GeneratedPairs]\nthreshold = 0.3")
    first = project.build()
    version = project.version()
    assert all(version.manifest["counts"]["pairs"].values()) and "QuestionGenerator" in built(first)
    passages = version.passages()
    generated = [q for q in version.questions() if q.origin == "generated"]
    assert generated and not any("touchdown" in passages[q.passage_id] for q in generated)

    ready = ("--GeneratedQuestions-generator", project.stage("QuestionGenerator"))
    again = project.build(
        *ready, "--GeneratedQuestions-context", "sentence", "--GeneratedQuestions-shards", "3"
    )
    assert built(again) == {"GeneratedQuestions", "GeneratedCandidates", "GeneratedPairs"}
    assert project.version().id == version.id

    # A copy of the version and of the encoder is all that training needs; then the run is enough.
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    copy, encoder, out = elsewhere / "version", elsewhere / "bert", elsewhere / "run"
    shutil.copytree(version.path, copy)
    shutil.copytree(models / "bert", encoder)
    gold = shutil.move(project.data / "drop" / "drop_dataset_dev.json", elsewhere)
    shutil.rmtree(project.artifacts)

    def model(*arguments):
        capsys.readouterr()
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    fast = (
        "--set",
        "reader=none",
        "frozen_share=0",
        "learning_rate=3e-3",
        "head_learning_rate=1e-2",
    )
    run(
        *MODEL,
        "train",
        "--artifact",
        copy,
        "--encoder",
        encoder,
        "--out",
        out,
        "--epochs",
        "5",
        *fast,
    )
    shutil.rmtree(encoder)
    log = metrics(out)
    assert log[-1]["loss"] < log[0]["loss"] / 2 and any(line["paired_loss"] > 0 for line in log)
    validation = json.loads(model("evaluate", out, "--json"))
    assert validation["f1"] == max(line.get("validation_f1", 0) for line in log) > 10
    test = json.loads(model("evaluate", out, "--split", "test", "--json"))
    assert sum(group["questions"] for group in test["by_program"].values()) == 55
    assert "gold programs" in model("evaluate", out, "--programs", "gold")
    shutil.rmtree(copy)
    model("predict", out, gold, "--out", elsewhere / "predictions.json")
    scored = json.loads(model("score", gold, elsewhere / "predictions.json", "--json"))
    assert scored == {key: test["all"][key] for key in ("f1", "em", "questions")}


def test_no_edit_of_a_run_harms_another_and_a_copy_is_whole(train, models, tmp_path, refused):
    for seed in "01":
        short = (f"reader={models / 'reader'}", "--max-steps", "1", "--seed", seed)
        assert main(train(tmp_path / seed, *short)) == 0
    assert not [name for name in load_file(tmp_path / "0/model.safetensors") if "encoder" in name]
    for path in filter(Path.is_file, (tmp_path / "0").rglob("*")):
        assert path.stat().st_nlink == 1 and not path.is_symlink()
        path.write_text("as cp would write it")
    copy = shutil.copytree(tmp_path / "1", tmp_path / "copy")
    shutil.rmtree(tmp_path / "1")
    assert main(["evaluate", str(copy)]) == 0
    name = "encoder/reader/model.safetensors"
    (copy / name).write_bytes((copy / name).read_bytes()[:-4] + b"flip")
    assert f"{name}: damaged" in refused("evaluate", copy)


def test_a_process_tries_only_its_own_gpu(monkeypatch):
    tried = []

    def pick_device(name):
        tried.append(name)
        raise InputError(name)

    for name, value in {"WORLD_SIZE": "4", "RANK": "3", "LOCAL_RANK": "3"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(distributed, "pick_device", pick_device)
    with pytest.raises(InputError), distributed.join_world("auto"):
        pass
    assert tried == ["cuda:3"]


def test_the_paper_preset_runs(train, tmp_path):
    assert main(train(tmp_path, "--preset", "paper", "--pairs", "found", "--max-steps", "2")) == 0
    record = json.loads((tmp_path / "run.json").read_text())
    assert list(record["data"]["pairs"]) == ["found"]
    assert record["pretraining_accuracy"].keys() == {"count", "spans"}
    assert record["settings"]["checkpoint_minutes"] == 0  # as checkpoint_every was given
    assert any(line["window_loss"] for line in metrics(tmp_path))


@pytest.mark.parametrize(("later", "kept"), [("true", 3), ("false", 1)])
def test_which_of_equally_good_epochs_is_kept(train, tmp_path, later, kept):
    frozen = ("learning_rate=0", "head_learning_rate=0", "batch_questions=500", "patience=2")
    assert main(train(tmp_path, *frozen, "pairs=none", "epochs=9", f"keep_later={later}")) == 0
    result = json.loads((tmp_path / "run.json").read_text())["result"]
    assert (result["step"], result["best_step"]) == (3, kept)


def test_validation_can_be_rarer_and_an_idle_rate_is_named(train, tmp_path, capsys):
    settings = ("batch_questions=500", "epochs=3", "validate_every=2", "learning_rate=0.1")
    assert main(train(tmp_path, *settings, "pair_weight=0")) == 0
    assert [line["step"] for line in metrics(tmp_path) if "validation_f1" in line] == [2, 3]
    assert not any(line["paired_loss"] for line in metrics(tmp_path))
    assert "learning_rate does nothing" in capsys.readouterr().err


def test_the_log_has_every_term_and_reaches_tensorboard(unbroken):
    log = metrics(unbroken)
    assert [line["step"] for line in log] == list(range(1, STEPS + 1))
    assert log[-1]["epoch"] == 2
    assert log[3]["checkpoint"] and "checkpoint" not in log[4]
    board = EventAccumulator(str(unbroken / "tensorboard")).Reload()
    for name in ("paired_loss", "questions_per_second", "validation_f1"):
        assert board.Scalars(name)[-1].value == pytest.approx(log[-1][name])


def test_resuming_after_ctrl_c_and_kill_gives_the_unbroken_weights(train, unbroken, tmp_path):
    for stop, after in ((signal.SIGINT, 6), (signal.SIGKILL, 14)):
        # A background job would inherit an ignored SIGINT.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        process = fork(*MODEL, *train(tmp_path, "--resume"))
        signal.signal(signal.SIGINT, before)
        wait_for(lambda after=after: len(metrics(tmp_path)) >= after, process)
        os.kill(process.pid, stop)
        finish(process, ok=False)
    assert main(["train", "--out", str(tmp_path), "--resume"]) == 0
    assert weights(tmp_path) == weights(unbroken)
    log = metrics(tmp_path)
    assert [line["loss"] for line in log] == [line["loss"] for line in metrics(unbroken)]
    assert sum("resumed" in line for line in log) == 2


@pytest.mark.parametrize("dropout", [0.1, 0], ids=["layers run", "layers kept"])
def test_sigterm_saves_the_update_in_hand(train, tmp_path, monkeypatch, capsys, dropout):
    update, before = Trainer.update, signal.getsignal(signal.SIGTERM)
    # Under seed 0, a blank network would get the very weights of the tiny encoder.
    short = (f"encoder_dropout={dropout}", "seed=1", "batch_questions=2", "--max-steps", "4")
    out = tmp_path / "ended"
    assert main(train(tmp_path / "unbroken", *short)) == 0

    def signalled(trainer, batch):
        if trainer.progress.step == 1:
            signal.raise_signal(signal.SIGTERM)
        return update(trainer, batch)

    monkeypatch.setattr(Trainer, "update", signalled)
    assert main(train(out, *short)) == 143 and "--resume" in capsys.readouterr().err
    assert signal.getsignal(signal.SIGTERM) == before
    assert weight_files.read_tensors(out / "checkpoint.safetensors")[1]["step"] == 2
    assert main(["train", "--out", str(out), "--resume", "--set", "checkpoint_every=1"]) == 0
    assert weights(out) == weights(tmp_path / "unbroken")
    assert ["checkpoint" in line for line in metrics(out)] == [False, True, True, True]


def test_the_job_script_saves_when_it_is_ended_and_then_resumes(train, tmp_path):
    arguments = train(tmp_path, "checkpoint_every=1000", "batch_questions=1")[1:]
    job = ("bash", ROOT / "examples" / "train.sbatch", *arguments, "--device", "cpu")
    env = {"PROCESSES": "2", "PATH": f"{BIN}:{os.environ['PATH']}"}
    process = start(*job, env=env)
    wait_for(lambda: metrics(tmp_path), process)
    process.terminate()
    assert "leaves 1 of the 2 processes idle" in process.communicate(timeout=300)[1]
    saved = metrics(tmp_path)
    assert process.returncode and saved[-1]["checkpoint"] and len(saved) < STEPS
    assert "Warning" not in run(*job, env=env).stderr
    log = metrics(tmp_path)
    assert log[: len(saved)] == saved and log[len(saved)]["resumed"] and len(log) == STEPS


def test_checkpoints_can_go_by_time(train, tmp_path, monkeypatch):
    clock, update = SimpleNamespace(seconds=0), Trainer.update

    def taking_a_minute(trainer, batch):
        clock.seconds += 60
        return update(trainer, batch)

    clock.monotonic = clock.perf_counter = lambda: clock.seconds
    monkeypatch.setattr("model.training.loop.time", clock)
    monkeypatch.setattr(Trainer, "update", taking_a_minute)
    settings = ("checkpoint_minutes=2.5", "batch_questions=2", "--max-steps", "7")
    assert main(train(tmp_path, *settings)) == 0
    assert [line["step"] for line in metrics(tmp_path) if "checkpoint" in line] == [3, 6, 7]


@pytest.fixture(scope="module")
def killed(train, tmp_path_factory):
    real, saves, tmp_path = weight_files.save_file, [], tmp_path_factory.mktemp("killed")

    def dying(tensors, path, metadata):
        saves.append(path)
        if len(saves) < 3:
            return real(tensors, path, metadata)
        path.write_bytes(b"half")
        shutil.copytree(tmp_path / "live", tmp_path / "run")  # what kill -9 would leave
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(weight_files, "save_file", dying)
        assert main(train(tmp_path / "live")) == 130
    return tmp_path / "run"


@pytest.fixture
def stopped_mid_save(killed, tmp_path):
    return shutil.copytree(killed, tmp_path / "run")


def test_resuming_after_a_kill_in_mid_save(train, stopped_mid_save, unbroken):
    assert main(train(stopped_mid_save, "--resume")) == 0
    assert weights(stopped_mid_save) == weights(unbroken)
    assert not list(stopped_mid_save.glob(".tmp-*"))


def test_a_damaged_checkpoint_or_other_settings_stop_a_resume(train, stopped_mid_save, refused):
    resume = train(stopped_mid_save, "--resume")
    assert "started with seed 0, not 1" in refused(*resume, "--seed", "1")
    path = stopped_mid_save / "checkpoint.safetensors"
    whole = path.read_bytes()
    for damaged in (whole[:-100], whole[:-100] + b"\1" * 100):
        path.write_bytes(damaged)
        assert "checkpoint.safetensors: damaged" in refused(*resume)
        assert path.read_bytes() == damaged


def test_a_run_is_replaced_only_when_asked(train, unbroken, tmp_path, refused):
    shutil.copytree(unbroken, tmp_path, dirs_exist_ok=True)
    (tmp_path / "notes.txt").write_text("mine")
    assert "already holds a run" in refused(*train(tmp_path))
    assert "no such folder" in refused(*train(tmp_path, "--overwrite", "--encoder", "./typo"))
    assert main(train(tmp_path, "--resume")) == 0
    assert weights(tmp_path) == weights(unbroken)
    assert main(train(tmp_path, "--overwrite", "--seed", "1")) == 0
    assert weights(tmp_path) != weights(unbroken) and (tmp_path / "notes.txt").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--pairs generated", "has no 'generated' pairs (it has template, found)"),
        ("--set lerning_rate=1", "did you mean 'learning_rate'"),
        ("--set pair_weight=nan", "pair_weight: nan is not from"),
        ("--epochs 1.5", "epochs: '1.5' is not a whole number"),
        ("--device nothing", "device 'nothing': not usable"),
        ("--device meta", "device 'meta': not usable"),  # it gives memory, and computes nothing
        ("--set learning_rate=1e9 head_learning_rate=1e9", "is not finite"),
    ],
)
def test_bad_requests(train, tmp_path, refused, arguments, message):
    assert message in refused(*train(tmp_path / "run", *arguments.split()))


def test_unknown_and_newer_versions(project, unbroken, refused):
    version = project.version()
    command = ("train", "--artifacts", project.artifacts, "--out", project.path / "run")
    assert f"it has {version.id}, latest" in refused(*command, "--artifact", "nope")
    (version.path / "manifest.json").write_text(
        json.dumps(version.manifest | {"format_version": 99})
    )
    assert "format version 99 is newer" in refused(*command)
    shutil.copytree(unbroken, project.path / "run")
    (project.path / "run" / "run.json").write_text('{"format_version": 99}')
    assert "format version 99 is newer" in refused("evaluate", project.path / "run")


def test_loading_a_run_executes_no_code_from_it(unbroken, tmp_path):
    shutil.copytree(unbroken, tmp_path, dirs_exist_ok=True)
    encoder, marker = tmp_path / "encoder", tmp_path / "executed"
    (encoder / "custom.py").write_text(f"open({str(marker)!r}, 'w')")
    hooks = {"AutoConfig": "custom.A", "AutoModel": "custom.B", "AutoTokenizer": ["custom.C", None]}
    for name in ("config.json", "tokenizer_config.json"):
        (encoder / name).write_text(
            json.dumps(json.loads((encoder / name).read_text()) | {"auto_map": hooks})
        )
    assert main(["evaluate", str(tmp_path)]) == 0
    assert not marker.exists()


@pytest.mark.parametrize("network", ["quick", "best", "paper"])
def test_an_update_in_parts_matches_a_whole_one(train, tmp_path, monkeypatch, network):
    monkeypatch.setattr(torch.nn.functional, "dropout", lambda values, *_: values)  # the parser's
    exact = ("encoder_dropout=0", "state_dropout=0", "precision=fp32")
    for parts in (1, 5, 99):
        arguments = (*exact, "batch_questions=12", f"accumulate={parts}", "--max-steps", "3")
        assert main(train(tmp_path / str(parts), *arguments, "--preset", network)) == 0
        for whole, divided in zip(*(metrics(tmp_path / str(n)) for n in (1, parts)), strict=True):
            keys = [key for key in whole if key.endswith(("loss", "norm"))]
            assert [divided[k] for k in keys] == pytest.approx([whole[k] for k in keys], rel=1e-3)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ("WORLD_SIZE=2", "RANK: not set, though WORLD_SIZE is; start the processes with torchrun"),
        ("WORLD_SIZE=two", "WORLD_SIZE: 'two' is not a whole number"),
        ("WORLD_SIZE=2 RANK=2", "RANK: 2 is not below WORLD_SIZE"),
        ("WORLD_SIZE=2 RANK=0", "MASTER_ADDR"),
    ],
)
def test_half_a_launchers_environment(train, tmp_path, refused, monkeypatch, variables, message):
    for name in ("RANK", "MASTER_ADDR"):
        monkeypatch.delenv(name, raising=False)
    for assignment in variables.split():
        monkeypatch.setenv(*assignment.split("="))
    assert message in refused(*train(tmp_path / "run", "--device", "cpu"))
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("batch", [1, 5])
def test_two_processes_match_one_at_the_same_global_batch(train, tmp_path, batch):
    exact = ("encoder_dropout=0", "precision=fp32")
    settings = (*exact, f"batch_questions={batch}", "--max-steps", "6")
    assert main(train(tmp_path / "one", *settings)) == 0
    # Of five questions, one process runs two parts and the other three.
    on_two_processes(*MODEL, *train(tmp_path / "two", "accumulate=3", *settings))
    one, two = (metrics(tmp_path / name) for name in ("one", "two"))
    for key in ("loss", "paired_loss", "gradient_norm"):
        assert [line[key] for line in two] == pytest.approx(
            [line[key] for line in one], rel=1e-3, abs=1e-6
        )
    assert two[-1]["validation_f1"] == one[-1]["validation_f1"]
    one, two = (load_file(tmp_path / name / "model.safetensors") for name in ("one", "two"))
    # filter cancels what all sentences share, so there Adam has only rounding errors to follow.
    for name in (name for name in one if "filter.reader" not in name):
        torch.testing.assert_close(two[name], one[name], atol=2e-4, rtol=0)


def test_only_a_runs_own_files_are_ever_replaced(train, tmp_path, refused):
    (tmp_path / "encoder").mkdir()
    assert "is not a run's" in refused(*train(tmp_path, "--overwrite"))
    assert "holds no run to resume" in refused("train", "--out", tmp_path / "typo", "--resume")


def test_a_live_run_cannot_be_resumed(train, stopped_mid_save, refused):
    with claim(stopped_mid_save):
        assert "another process" in refused(*train(stopped_mid_save, "--resume"))


def test_a_kill_between_saving_and_logging_loses_no_line(train, stopped_mid_save):
    path = stopped_mid_save / "metrics.jsonl"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:7]) + '{"step": 8, "ep')
    assert main(train(stopped_mid_save, "--resume")) == 0
    assert [line["step"] for line in metrics(stopped_mid_save)] == list(range(1, STEPS + 1))


def test_predictions_ignore_answers_and_programs(unbroken, tmp_path, capsys):
    extras = [{}, {"answer": "3"}, {"program": "count("}, {"program": "find-date(find)"}]
    qas = [{"question": "How many?", **extra} for extra in extras]
    path = drop_file(tmp_path / "q.json", {"p": ("[SEP] Two kites flew in 1990.", qas)})
    capsys.readouterr()
    assert main(["predict", str(unbroken), str(path)]) == 0
    predictions = json.loads(capsys.readouterr().out)
    assert list(predictions.values()) == [predictions["p-1"]] * 4
