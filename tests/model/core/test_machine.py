"""Model caches, devices and file modes, as other people's machines have them."""

import os
import shutil

import pytest
import torch
from huggingface_hub.errors import EntryNotFoundError

from model.core.errors import InputError
from model.core.pretrained.devices import pick_device
from model.core.pretrained.hub import hub_revision, model_revision
from model.weights import save_weights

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


def test_what_a_cached_model_lacks_is_fetched(cached, monkeypatch):
    name, fetched = cached("config.json"), []
    hub_revision(name)

    def download(name, file, revision):
        if file not in ("vocab.txt", "pytorch_model.bin", "tf_model.h5"):
            raise EntryNotFoundError(file)
        fetched.append((file, revision))
        return cached(file)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    assert model_revision(name) == REVISION
    assert fetched == [("vocab.txt", REVISION), ("pytorch_model.bin", REVISION)]


def test_a_link_to_a_lost_file_is_no_file(models, tmp_path):
    shutil.copytree(
        models / "bert", tmp_path / "bert", ignore=shutil.ignore_patterns("token*", "vocab*")
    )
    (tmp_path / "bert" / "tokenizer.json").symlink_to("lost")
    with pytest.raises(InputError, match="has no tokenizer files"):
        model_revision(str(tmp_path / "bert"))


def test_choosing_a_device_turns_cudnns_attention_off():
    torch.backends.cuda.enable_cudnn_sdp(True)
    pick_device()
    assert not torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize(("umask", "mode"), [(0o002, 0o664), (0o077, 0o600)])
def test_weights_follow_the_umask(tmp_path, umask, mode):
    before = os.umask(umask)
    try:
        save_weights(torch.nn.Linear(1, 1), tmp_path / "model.safetensors")
    finally:
        os.umask(before)
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [mode]
