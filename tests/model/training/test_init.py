"""Fine-tuning an earlier run."""

import shutil
from functools import partial

import pytest
import torch
from helpers import ROOT

from model import launch
from model.core.errors import InputError
from model.presets import PRESETS
from model.runs import CHECKPOINT, WEIGHTS, Run
from model.training.loop import Trainer
from model.training.request import make_request
from model.weights import read_tensors

FROZEN = {"learning_rate": 0, "head_learning_rate": 0, "max_steps": 1}


def trained(out, **options):
    launch.train(make_request(out, **options), "cpu")
    return Run.open(out)


@pytest.fixture(scope="module")
def earlier(built_project, models, tmp_path_factory):
    """A run whose pretrained models are gone, as on another machine."""
    folder = tmp_path_factory.mktemp("earlier")
    encoder = shutil.copytree(models / "bert", folder / "bert")
    changes = {"encoder": encoder, "max_steps": 2, "parser_size": 16}
    changes |= {"reader": shutil.copytree(models / "reader", encoder / "reader")}
    changes |= {"batch_questions": 4}
    run = trained(folder / "run", artifact=str(built_project.version().path), changes=changes)
    shutil.rmtree(encoder)
    return run


def test_it_starts_from_the_weights_and_keeps_the_version_and_settings(earlier, tmp_path):
    run = trained(tmp_path, init=earlier.path, changes=FROZEN)
    (ours, note), (theirs, first_note) = (read_tensors(r.weights_file) for r in (run, earlier))
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
    assert run.record["calibration"] == first_note["calibration"] != note["calibration"]
    assert run.record["result"]["step"] == 1 and run.record["init"]["path"] == str(earlier.path)
    assert run.record["version"] == earlier.record["version"] and run.settings.parser_size == 16
    assert len({path.stat().st_mode for path in tmp_path.rglob("*.*") if path.is_file()}) == 1
    assert make_request(tmp_path / "longer", init=earlier.path).run.settings.max_steps == 0


def test_it_resumes_before_its_first_checkpoint_and_has_a_new_optimiser(
    earlier, tmp_path, monkeypatch
):
    copy, out = shutil.copytree(earlier.path, tmp_path / "copy"), tmp_path / "out"
    options = {"init": copy, "changes": {"max_steps": 2, "checkpoint_every": 1}}
    unbroken, update = trained(tmp_path / "unbroken", **options), Trainer.update
    assert unbroken.weights_file.read_bytes() != earlier.weights_file.read_bytes()

    def stop_after(steps):
        def stopping(trainer, batch):
            if trainer.progress.step == steps:
                raise KeyboardInterrupt
            return update(trainer, batch)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Trainer, "update", stopping)
            trained(out, resume=True, **options)

    stop_after(0)
    with pytest.raises(InputError, match=r"was started with --init .*copy, not .*unbroken"):
        make_request(out, resume=True, init=unbroken.path)
    shutil.copy(unbroken.weights_file, copy)
    with pytest.raises(InputError, match="has changed since"):
        trained(out, resume=True)
    shutil.copy(earlier.weights_file, copy)
    stop_after(1)
    moments = read_tensors(out / CHECKPOINT)[0]
    assert {steps.item() for key, steps in moments.items() if key.endswith("/step")} == {1}
    shutil.rmtree(copy)
    assert trained(out, resume=True).weights_file.read_bytes() == unbroken.weights_file.read_bytes()


def test_a_run_of_the_first_release_learns_from_a_new_version(built_project, tmp_path):
    old, version = ROOT / "tests" / "released" / "format-1" / "run", built_project.version()
    changes = {"max_steps": 1, "pairs": "all"}
    run = trained(tmp_path, init=old, artifact=str(version.path), changes=changes)
    assert run.finished and run.record["version"]["id"] == version.id
    assert run.record["modules"] == Run.open(old).record["modules"]
    assert run.record["data"]["left_out"]["needs_newer_module"]


def test_a_preset_keeps_what_the_weights_need(built_project, tmp_path):
    old, version = ROOT / "tests" / "released" / "format-2" / "run", built_project.version()
    options = {"artifact": str(version.path), "preset": "quick", "changes": {"max_steps": 1}}
    run = trained(tmp_path, init=old, **options)
    assert run.finished and run.settings.damp_ties and run.settings.mentions == "basic"


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_changes_how_it_trains_and_not_what_it_computes(tmp_path, capsys, preset):
    version = str(ROOT / "tests" / "released" / "format-4" / "version")
    request = partial(make_request, tmp_path, version, preset=preset, init="starter")
    ours, then, asked = request().run.settings, Run.open("starter").settings, PRESETS[preset]
    for name in ("reader_steps", "encoding", "question_tokens", "count_spread", "zero_years"):
        assert getattr(ours, name) == getattr(then, name)
    for name in ("epochs", "frozen_share", "train_embeddings", "state_dropout", "pair_weight"):
        assert getattr(ours, name) == getattr(asked, name)
    assert ("reader_steps=all" in capsys.readouterr().err) == (asked.reader_steps != "all")
    assert request(changes={"reader_steps": "lookups"}).run.settings.reader_steps == "lookups"


def test_it_warns_where_pairs_stay_off_unasked(earlier, tmp_path, capsys):
    copy = Run.open(shutil.copytree(earlier.path, tmp_path / "copy"))
    copy.save(settings=copy.record["settings"] | {"pairs": "none"})
    make_request(tmp_path / "out", init=copy.path)
    assert "--pairs all uses them" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"encoder": "another"}, "its encoder is .*bert, not another"),
        ({"reader": "another"}, "its reader is .*reader, not another"),
        ({"model": "mtmsn"}, "its model is nmn, not mtmsn"),
        ({"parser_size": 32}, f"{WEIGHTS}: does not fit"),
    ],
)
def test_another_network_is_refused_and_costs_no_run(earlier, tmp_path, changes, message):
    shutil.copytree(earlier.path, tmp_path, dirs_exist_ok=True)
    with pytest.raises(InputError, match=message):
        trained(tmp_path, init=earlier.path, changes=changes, overwrite=True)
    assert Run.open(tmp_path).record == earlier.record and (tmp_path / WEIGHTS).exists()


def test_a_run_cannot_replace_the_one_it_starts_from(earlier):
    with pytest.raises(InputError, match="is also --out"):
        make_request(earlier.path, init=earlier.path, overwrite=True)


@pytest.mark.parametrize(
    ("preset", "changes", "needed"),
    [
        ("quick", {"parts": "paper"}, "reader=none word_overlap=False readout=gru"),
        ("quick", {"readout": "gru"}, "readout=direct"),
        ("paper-cpu", {"whole_spans": True}, "whole_spans=False"),
        ("paper-small", {"readout": "gru"}, "readout=shape"),
    ],
)
def test_a_setting_that_the_network_has_no_part_for_is_refused(
    built_project, tmp_path, preset, changes, needed
):
    with pytest.raises(InputError, match=f"the network parts=.* needs {needed}"):
        make_request(tmp_path, str(built_project.version().path), preset=preset, changes=changes)


def test_the_rate_of_adapters_does_not_reach_a_run_that_has_none(earlier, tmp_path):
    settings = make_request(tmp_path, init=earlier.path, preset="best").run.settings
    assert (settings.frozen_share, settings.learning_rate, settings.epochs) == (1, 2e-4, 2)
