import os
import re
import shutil
from dataclasses import replace

os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["HF_HUB_CACHE"] = f"{os.devnull}/hub"  # no model of this machine is found
os.environ["TOKENIZERS_PARALLELISM"] = "false"  # its threads would not survive a fork

import pytest
import torch
from helpers import ROOT, Project, copy_short_sample, forget_settings
from transformers import (
    BartConfig,
    BartForConditionalGeneration,
    BertConfig,
    BertForQuestionAnswering,
    BertForSequenceClassification,
    BertModel,
    BertTokenizer,
)

import paired_nmn
from experiments.starter import export
from model.nmn.network import Network
from model.parts import parts_of
from model.presets import PRESETS
from model.runs import Run

torch.set_num_threads(1)  # quicker than two at these sizes


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["PAIRED_NMN_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def own_settings():
    forget_settings()


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """A random BERT, BART, entailment model and reader, with the sample corpus's words."""
    folder = tmp_path_factory.mktemp("models")
    sample = copy_short_sample(folder / "sample")
    text = " ".join(path.read_text() for path in sorted(sample.glob("*/*.json"))).lower()
    pieces = [f"{prefix}{char}" for prefix in ("", "##") for char in sorted(set(text))]
    known = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *pieces,
        *re.findall(r"[a-z]+|\d+", text),
    ]
    vocab = {word: at for at, word in enumerate(dict.fromkeys(known))}
    torch.manual_seed(0)
    bert = BertConfig(
        vocab_size=len(vocab),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=256,
        initializer_range=0.1,
    )
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    bart = BartConfig(
        vocab_size=len(vocab),
        d_model=32,
        **{f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in sizes.items()},
        pad_token_id=0,
        bos_token_id=2,
        eos_token_id=3,
        forced_eos_token_id=3,
        decoder_start_token_id=3,
    )
    for name, model in {
        "bert": BertModel(bert),
        "bart": BartForConditionalGeneration(bart),
        "reader": BertForQuestionAnswering(bert),
        "judge": BertForSequenceClassification(
            BertConfig(**bert.to_dict() | {"id2label": {0: "entailment", 1: "neutral"}})
        ),
    }.items():
        model.save_pretrained(folder / name)
        BertTokenizer(vocab=vocab).save_pretrained(folder / name)
    return folder


@pytest.fixture
def make_network(models):
    def make(preset="quick", like_format=None, **changes):
        """`like_format` gives the parts of that released sample, and not the preset's."""
        torch.manual_seed(0)
        small = {"encoder": models / "bert", "reader": "none", "precision": "fp32"}
        changes = small | {"parser_size": 32} | changes
        if like_format:
            run = Run.open(ROOT / "tests" / "released" / f"format-{like_format}" / "run")
            run.record["settings"] |= changes
            parts = run.parts()
        else:
            parts = parts_of(PRESETS[preset].updated(changes))
        network = parts.network()
        network.parts = parts  # for `objective_of`
        return network

    return make


@pytest.fixture
def unsure(monkeypatch):
    """Any run declines to say why, and otherwise answers Ivo. It is sure only of who won."""
    predict = Network.predict

    def changed(prediction):
        question = prediction.item.question.text
        if question.startswith("Why"):
            return replace(prediction, answer=("",), reason="it is unsure", confidence=0.05)
        sure = 0.9 if "won" in question else 0.2
        return replace(prediction, answer=("Ivo",), digits="", reason="", confidence=sure)

    monkeypatch.setattr(Network, "predict", lambda *a, **k: list(map(changed, predict(*a, **k))))


@pytest.fixture
def empty_project(tmp_path, models):
    return Project(tmp_path, models)


@pytest.fixture(scope="session")
def built_project(tmp_path_factory, models):
    """Found and template pairs of the sample corpus. Shared, so not to be changed."""
    project = Project(tmp_path_factory.mktemp("built"), models)
    project.build()
    return project


@pytest.fixture
def project(tmp_path, built_project):
    """A copy of `built_project`."""
    shutil.copytree(built_project.path, tmp_path, dirs_exist_ok=True)
    return Project(tmp_path, built_project.models)


@pytest.fixture(scope="session")
def tiny_starter(models):
    """A run of `best` on the random reader, exported as the shipped one is."""
    version = ROOT / "tests" / "released" / "format-5" / "version"
    tiny = {"encoder": models / "reader", "reader": models / "reader", "max_steps": 2}
    export(paired_nmn.train(version, models / "run", preset="best", **tiny).run, models / "starter")
    return models / "starter"


@pytest.fixture
def starter(tiny_starter, monkeypatch):
    monkeypatch.setattr("model.runs.STARTER_FOLDER", tiny_starter)
    monkeypatch.setattr("model.runs.pinned_folder", lambda name, revision: name)
