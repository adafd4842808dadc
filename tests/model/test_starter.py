"""The run that comes with the package, and the export that writes it."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from helpers import ROOT
from transformers import BertConfig, BertModel, BertTokenizer

import paired_nmn
from experiments.starter import export
from model.cli import main
from model.core.errors import InputError
from model.runs import STARTER_FOLDER, Run

VERSION = ROOT / "tests" / "released" / "format-3" / "version"
ASKED = "Ivo hit a 29-yard field goal and a 44-yard one.", "How long was the longest field goal?"
COMMIT = "a" * 40


@pytest.fixture
def exported(tmp_path, models, monkeypatch):
    """A run on two models of a made-up hub cache, and its export as the starter."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    names = {role: f"{tmp_path.name}/{role}" for role in ("bert", "reader")}
    for role, name in names.items():
        stored = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
        shutil.copytree(models / role, stored / "snapshots" / COMMIT)
        (stored / "refs").mkdir()
        (stored / "refs" / "main").write_text(COMMIT)
    tiny = {"encoder": names["bert"], "reader": names["reader"], "max_steps": 2}
    source = paired_nmn.train(VERSION, "source", preset="best", **tiny)
    export(source.run, folder := tmp_path / "package")
    monkeypatch.setattr("model.runs.STARTER_FOLDER", folder)
    for reference in tmp_path.glob("hub/*/refs/main"):  # the hub has moved on since
        reference.write_text("b" * 40)
    return source


def test_an_export_answers_as_its_run_did_and_holds_no_path(exported, tmp_path):
    assert paired_nmn.load_run("starter").ask(*ASKED) == exported.ask(*ASKED)
    assert str(ROOT) not in Path("package/run.json").read_text()
    assert not Path("package/encoder").exists()


def test_a_run_that_starts_from_it_is_whole_and_knows_what_it_trained_on(exported):
    still = {"learning_rate": 0, "head_learning_rate": 0}
    tuned = paired_nmn.train(VERSION, "tuned", init="starter", max_steps=1, **still)
    shutil.rmtree("hub")
    before, after = exported.network.state_dict(), Run.open("tuned").network().state_dict()
    assert all(torch.equal(before[name], after[name]) for name in before)
    assert not tuned.run.pinned
    assert Path("tuned/trained_on.json").read_text() == Path("source/trained_on.json").read_text()


def test_the_command_that_started_from_it_can_be_resumed(exported):
    command = ["train", "--init=starter", f"--artifact={VERSION}", "--out=tuned", "--max-steps=1"]
    assert main(command) == main([*command, "--resume"]) == 0


def test_a_folder_of_that_name_wins_and_a_missing_model_is_named(exported, capsys):
    shutil.rmtree("hub")
    assert main(["explain", "starter", "--passage", ASKED[0], "--question", ASKED[1]]) == 1
    assert "/bert': cannot be loaded" in capsys.readouterr().err
    Path("source").rename("starter")
    assert Run.open("starter").path == Path("starter")


def test_a_trained_encoder_is_not_exported(exported):
    exported.run.record["settings"]["adapter_rank"] = 0
    with pytest.raises(InputError, match="has trained its encoder"):
        export(exported.run, Path("other"))


def test_the_shipped_one_is_small_and_fits_todays_network(models, tmp_path, monkeypatch):
    """Over random models, of which the encoder has the shape of the one that it would download."""
    sizes = {"hidden_size": 768, "intermediate_size": 3072, "num_hidden_layers": 6}
    BertModel(BertConfig.from_pretrained(models / "bert", **sizes)).save_pretrained(tmp_path)
    BertTokenizer.from_pretrained(models / "bert").save_pretrained(tmp_path)
    folders = iter([tmp_path, models / "reader"])
    monkeypatch.setattr("model.runs.pinned_folder", lambda name, revision: next(folders))
    assert sum(path.stat().st_size for path in STARTER_FOLDER.iterdir()) < 25 * 10**6
    answer = paired_nmn.load_run("starter").ask(*ASKED)
    assert answer.program and answer.steps and 0 <= answer.confidence <= 1
    [identities] = json.loads((STARTER_FOLDER / "trained_on.json").read_text()).values()
    assert len(identities) > 1000
