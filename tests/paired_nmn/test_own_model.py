"""Our pairs on a Hugging Face model."""

import re
import runpy
import sys

import pytest
import torch
from helpers import ROOT
from transformers import AutoTokenizer

import paired_nmn

RELEASED = ROOT / "tests" / "released"


@pytest.fixture
def batch():
    dataset = paired_nmn.PairedDataset(RELEASED / "format-3" / "version")
    return dataset.collate([dataset[at] for at in range(0, len(dataset), 3)])


@pytest.mark.parametrize("padding_side", ["right", "left"])
def test_lined_up_outputs_are_those_of_the_same_tokens(batch, models, padding_side):
    tokenizer = AutoTokenizer.from_pretrained(models / "bert", padding_side=padding_side)
    options = {"padding": True, "truncation": "only_second", "max_length": 90}
    inputs = tokenizer(batch.questions, batch.passages, return_tensors="pt", **options)
    ids = inputs["input_ids"].float()
    assert paired_nmn.paired_loss(ids[batch.first], ids[batch.second]) > 0
    first, second, mask = batch.lined_up(ids, inputs)
    assert paired_nmn.paired_loss(first, second, mask) == 0 and mask.sum(1).min() > 20
    opening = tokenizer(batch.passages[batch.first[0]], add_special_tokens=False)["input_ids"]
    assert first[0, :20].tolist() == opening[:20]
    vectors = torch.nn.Embedding(len(tokenizer), 4)(inputs["input_ids"])
    assert paired_nmn.paired_loss(*batch.lined_up(vectors, inputs)) == 0


def test_swapped_or_missing_passages_are_refused(batch, models):
    tokenizer = AutoTokenizer.from_pretrained(models / "bert")
    swapped = tokenizer(batch.passages, batch.questions, padding=True, return_tensors="pt")
    assert batch.lined_up(swapped["input_ids"], swapped, passage_side=0)[2].any()
    for inputs in (swapped, tokenizer(batch.questions, padding=True, return_tensors="pt")):
        with pytest.raises(paired_nmn.InputError, match="do not hold the same passage"):
            batch.lined_up(inputs["input_ids"], inputs)
    with pytest.raises(paired_nmn.InputError, match="needs a row"):
        batch.lined_up(swapped["input_ids"][:2], swapped)


def test_the_example_trains_on_the_pairs(built_project, models, monkeypatch, capsys):
    monkeypatch.chdir(built_project.path)
    monkeypatch.setattr(sys, "argv", ["hugging_face.py", str(models / "bert")])
    runpy.run_path(str(ROOT / "examples" / "hugging_face.py"))
    untied, tied = map(float, re.findall(r"differs by (\S+)", capsys.readouterr().out))
    assert 0 < tied < untied


def test_held_out_questions_come_with_their_partners():
    version = paired_nmn.open_version(RELEASED / "format-4" / "version")
    examples = list(paired_nmn.PairedDataset(version, "validation"))
    batch = paired_nmn.collate_pairs(examples)
    asked = version.probes[version.probes.question_id.isin(batch.question_ids)]
    found = zip(batch.first, batch.second, strict=True)
    found = sorted((batch.question_ids[ours], batch.questions[theirs]) for ours, theirs in found)
    assert found and found == sorted(zip(asked.question_id, asked.partner_question, strict=True))
    assert all(
        pair.argument in batch.programs[at]
        for pair, at in zip(batch.pairs, batch.first, strict=True)
    )


def test_compare_gives_the_commands_figures():
    run = RELEASED / "format-3" / "run"
    version = RELEASED / "format-3" / "version"
    [group] = paired_nmn.compare([run], artifact=version)["groups"]
    assert group["f1"]["mean"] == pytest.approx(paired_nmn.evaluate(run, artifact=version).f1, 0.01)
    with pytest.raises(paired_nmn.InputError, match="needs a list"):
        paired_nmn.compare(run)
