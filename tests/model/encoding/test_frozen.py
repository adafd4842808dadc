"""The frozen layers are run once, and give what they would give in any batch."""

import os
from unittest.mock import patch

import pytest
import torch
from lessons import PAIRS, PASSAGES, QUESTIONS, trainer_of
from transformers import AutoConfig, AutoModel, AutoTokenizer

from model.encoding.encoder import Encoder
from model.encoding.packed import FIRST_POSITION
from model.encoding.packing import Item
from model.objectives.preparation import build_examples

SHORT = "Prellow made a 33-yard field goal. Then Naskow made a 49-yard field goal. "


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRED_NMN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def items_of(network):
    passages = [network.featurize.passage(text) for text in (SHORT, SHORT * 30, "He ran.")]
    asked = ("How many field goals?", "Who?", "Who made the longest field goal?")
    return [Item(p, network.featurize.question(text)) for p in passages for text in asked]


def vectors(network, items):
    scene = network.encode(items)
    passages, questions, summaries = scene.encoded
    return passages[scene.batch.passage_mask], questions[scene.batch.question_mask], summaries


def never_again():
    return patch.multiple(Encoder, read=pytest.fail, read_frozen=pytest.fail)


@pytest.mark.parametrize("share", [0.5, 1])
@pytest.mark.parametrize("architecture", FIRST_POSITION)
def test_any_batch_is_put_together_from_what_was_kept(
    make_network, models, tmp_path, architecture, share, monkeypatch
):
    monkeypatch.setattr("model.encoding.layouts.PACK_TOKENS", 12)
    tokenizer = AutoTokenizer.from_pretrained(models / "bert")
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes["embedding_size"] = 32  # or ELECTRA would train a projection under its layers
    config = AutoConfig.for_model(
        architecture, vocab_size=len(tokenizer), max_position_embeddings=160, **sizes
    )
    for part in (AutoModel.from_config(config), tokenizer):
        part.save_pretrained(tmp_path / "encoder")
    network = make_network(encoder=tmp_path / "encoder", frozen_share=share)
    items = items_of(network)
    batch = [items[at] for at in (8, 3, 0, 5, 4)]
    expected = vectors(network, batch)
    network.expect(items)
    with never_again():
        torch.testing.assert_close(vectors(network, batch), expected, atol=1e-4, rtol=1e-4)


def test_a_second_run_repeats_nothing_unless_its_weights_or_texts_differ(make_network, cache):
    first, second = make_network(frozen_share=0.5), make_network(frozen_share=0.5, seed=1)
    first.expect(items_of(first))
    with never_again():
        second.expect(items_of(second))
    second.expect(items_of(second)[1:])
    second.encoder.frozen_layers[0].output.dense.bias += 1
    second.expect(items_of(second))
    deeper = make_network(frozen_share=1)
    deeper.expect(items_of(deeper))
    assert len(list(cache.glob("states-*"))) == 4


@pytest.mark.parametrize(
    "setting", [{"encoder_dropout": 0.1}, {"train_embeddings": True}, {"encoding": "joint"}]
)
def test_nothing_is_kept_where_it_would_change(make_network, cache, setting):
    network = make_network(frozen_share=1, **setting)
    network.expect(items_of(network))
    assert not cache.exists()


@pytest.mark.parametrize("keep", [lambda half: half + bytes(len(half)), lambda half: half])
def test_a_zeroed_or_cut_file_is_computed_again(make_network, cache, keep):
    network = make_network()
    items = items_of(network)
    expected = vectors(network, items)
    network.expect(items)
    [file] = cache.glob("states-*")
    file.write_bytes(keep(file.read_bytes()[: file.stat().st_size // 2]))
    network.expect(items)
    with never_again():
        torch.testing.assert_close(vectors(network, items), expected, atol=1e-4, rtol=1e-4)


def test_what_a_killed_run_left_is_swept_up(make_network, cache):
    cache.mkdir()
    stale, in_hand = cache / ".tmp-states-1", cache / ".tmp-states-2"
    stale.touch()
    in_hand.touch()
    os.utime(stale, (0, 0))
    network = make_network()
    network.expect(items_of(network))
    assert in_hand.exists() and not stale.exists()


def test_training_is_the_same_without_a_place_to_keep_them(make_network, cache, monkeypatch):
    def losses():
        network = make_network(frozen_share=0.5)
        examples, _ = build_examples(network, PASSAGES, QUESTIONS, PAIRS)
        trainer = trainer_of(network, examples)
        trainer.work_ahead()
        return [trainer.update(examples)["loss"] for _ in range(3)]

    with patch.object(Encoder, "read", pytest.fail):
        kept = losses()
    monkeypatch.setenv("PAIRED_NMN_CACHE", str(next(cache.iterdir())))  # a file
    assert losses() == pytest.approx(kept, rel=1e-3)
