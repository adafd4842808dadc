"""Model caches, devices and file modes, as other people's machines have them."""

import os
import shutil
from contextlib import contextmanager, suppress

import pytest
import torch
from helpers import ROOT
from huggingface_hub.utils import filter_repo_objects
from transformers import AutoModel, BertTokenizer
from transformers.utils import logging

import paired_nmn
from model.cache import Memo, kept
from model.core.errors import InputError
from model.core.pretrained.devices import uses_bf16
from model.core.pretrained.hub import hub_revision, model_revision, pinned_folder
from model.core.pretrained.reader import SpanReader
from model.training.loop import Trainer
from model.weights import write_tensors
from pipeline.pairs.checking.entailment import Judge
from pipeline.pairs.generation.generator import Generator
from pipeline.pairs.mining.scoring import Scorer

REVISION = "a" * 40


@pytest.fixture
def cached(models, tmp_path, monkeypatch):
    """Puts some files of a model in the hub's cache, and returns its name."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    folder = tmp_path / f"models--made-up--{tmp_path.name}"
    (folder / "refs").mkdir(parents=True)
    (folder / "refs" / "main").write_text(REVISION)
    (snapshot := folder / "snapshots" / REVISION).mkdir(parents=True)

    def keep(*names):
        for name in names:
            whole = models / "bert" / name
            (snapshot / name).write_bytes(whole.read_bytes() if whole.exists() else b"")
        return f"made-up/{tmp_path.name}"

    return keep


@pytest.mark.parametrize(
    ("files", "lacking"),
    [
        (["model.safetensors", "tokenizer_config.json"], "tokenizer files"),
        (["model.safetensors", "vocab.json"], "tokenizer files"),  # without its merges
        (["tokenizer.json"], "weights"),
    ],
)
def test_half_a_cached_model_is_refused(cached, make_network, files, lacking):
    name = cached("config.json", *files)
    assert hub_revision(name) == REVISION
    with pytest.raises(InputError, match=f"incomplete: .* has no {lacking}"):
        make_network(encoder=name)


@pytest.mark.parametrize(
    ("on_the_hub", "wanted"),
    [
        (["model.safetensors", "pytorch_model.bin", "tf_model.h5"], "model.safetensors"),
        (["pytorch_model.bin", "training_args.bin", "tf_model.h5"], "pytorch_model.bin"),
    ],
)
def test_what_a_cached_model_lacks_is_fetched_in_one_format(
    cached, monkeypatch, on_the_hub, wanted
):
    name, fetched, small = cached("config.json"), set(), ["tokenizer.json", "tokenizer_config.json"]

    def download(name, revision, **patterns):
        assert revision == REVISION
        fetched.update(filter_repo_objects([*small, *on_the_hub, "onnx/config.json"], **patterns))
        cached(*fetched)

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert model_revision(name) == REVISION
    assert fetched == {*small, wanted}


def test_a_model_needs_every_shard(models, tmp_path):
    folder = shutil.copytree(models / "bert", tmp_path / "bert")
    (folder / "model.safetensors").unlink()
    AutoModel.from_pretrained(models / "bert").save_pretrained(folder, max_shard_size="50KB")
    assert model_revision(str(shutil.copytree(folder, tmp_path / "whole"))) is None
    max(folder.glob("model-*")).unlink()
    with pytest.raises(InputError, match="not every shard"):
        model_revision(str(folder))


@pytest.mark.parametrize("file", ["tokenizer.json", "vocab.txt"])
@pytest.mark.parametrize("cased", [False, True])
def test_a_tokenizers_settings_are_needed_where_its_defaults_misread(models, tmp_path, file, cased):
    folder = shutil.copytree(models / "bert", tmp_path / "bert")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", *["The"] * cased]
    vocab = {piece: at for at, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocab, do_lower_case=not cased).save_pretrained(folder)
    (folder / "tokenizer_config.json").unlink()
    if file == "vocab.txt":
        (folder / "tokenizer.json").unlink()
        (folder / file).write_text("\n".join(pieces))
    if cased:
        with pytest.raises(InputError, match=r"has no tokenizer_config\.json"):
            model_revision(str(folder))
    else:
        assert model_revision(str(folder)) is None


def test_a_link_to_a_lost_file_is_no_file(models, tmp_path):
    shutil.copytree(
        models / "bert", tmp_path / "bert", ignore=shutil.ignore_patterns("token*", "vocab*")
    )
    (tmp_path / "bert" / "tokenizer.json").symlink_to("lost")
    with pytest.raises(InputError, match="has no tokenizer files"):
        model_revision(str(tmp_path / "bert"))


def test_offline_a_name_finds_what_was_fetched_by_its_commit(cached, make_network, tmp_path):
    name = cached("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
    [reference] = tmp_path.glob("*/refs/main")
    reference.unlink()
    assert make_network(encoder=name).encoder.width == 32
    assert model_revision(name) == REVISION and not reference.exists()
    with pytest.raises(InputError, match="cannot be loaded"):
        pinned_folder(name, "b" * 40)


def test_no_model_would_fetch_kernels_on_a_gpu(make_network, models):
    loaded = [
        make_network().encoder.transformer,
        SpanReader(models / "reader", "cpu").model,
        Generator(str(models / "bart"), "cpu", "fp32").model,
        Judge(str(models / "judge"), "cpu").model,
        Scorer(str(models / "bert"), 0, "cpu").model,
    ]
    assert not any(model.use_kernels for model in loaded)


def global_state():
    backends, state = torch.backends, {}
    for name, read in {
        "matmul": torch.get_float32_matmul_precision,
        "cudnn": lambda: backends.cudnn.allow_tf32,
    }.items():
        with suppress(RuntimeError):  # as they do once torch's newer settings are in use
            state[name] = read()
    return state | {
        "fp32": [part.fp32_precision for part in (backends.cuda.matmul, backends.mkldnn.matmul)],
        "rnn": backends.cudnn.rnn.fp32_precision,
        "attention": backends.cuda.cudnn_sdp_enabled(),
        "deterministic": torch.are_deterministic_algorithms_enabled(),
        "fill": torch.utils.deterministic.fill_uninitialized_memory,
        "random": torch.get_rng_state().tolist(),
        "logging": (logging.get_verbosity(), logging.is_progress_bar_enabled()),
    }


@pytest.mark.parametrize(
    "choose",
    [
        lambda: None,
        lambda: torch.set_float32_matmul_precision("medium"),
        lambda: setattr(torch.backends.cuda.matmul, "fp32_precision", "tf32"),
    ],
)
def test_the_library_trains_by_its_own_settings_and_puts_back_the_callers(
    models, tmp_path, monkeypatch, request, choose
):
    request.addfinalizer(lambda: torch.set_float32_matmul_precision("highest"))
    during, update = [], Trainer.update
    monkeypatch.setattr(Trainer, "update", lambda *a: during.append(global_state()) or update(*a))
    choose()
    before = global_state()
    tiny = {"encoder": models / "bert", "reader": models / "reader", "max_steps": 1}
    run = paired_nmn.train(ROOT / "tests/released/format-4/version", tmp_path, **tiny)
    run.ask("Ivo hit two field goals.", "How many field goals?")
    paired_nmn.evaluate(run)
    assert global_state() == before
    [ours] = during
    assert ours["deterministic"] and not ours["attention"]
    assert {*ours["fp32"], ours["rnn"]} <= {"ieee", "none"}


def test_the_cache_needs_no_user_id(monkeypatch):
    monkeypatch.delattr(os, "getuid")  # as on Windows
    assert kept("windows", [], lambda: 1) == kept("windows", [], pytest.fail) == 1


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:50], lambda b: b"\1" * len(b)]
)
def test_a_damaged_memo_is_started_again(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("PAIRED_NMN_CACHE", str(tmp_path))
    (memo := Memo("guesses"))("key", lambda: 1)
    memo.path.write_bytes(damage(memo.path.read_bytes()))
    assert Memo("guesses")("key", lambda: 2) == Memo("guesses")("key", pytest.fail) == 2


def test_bf16_is_asked_of_the_chosen_gpu(monkeypatch):
    current = [0]

    @contextmanager
    def switch_to(device):
        current.append(device.index)
        yield
        current.pop()

    monkeypatch.setattr(torch.cuda, "device", switch_to)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: current[-1] == 1)
    assert [uses_bf16("auto", torch.device("cuda", at)) for at in (0, 1)] == [False, True]


@pytest.mark.parametrize(("umask", "mode"), [(0o002, 0o664), (0o077, 0o600)])
def test_weights_follow_the_umask(tmp_path, umask, mode):
    before = os.umask(umask)
    try:
        write_tensors(tmp_path / "model.safetensors", torch.nn.Linear(1, 1).state_dict(), {})
    finally:
        os.umask(before)
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [mode]
