"""A released setting keeps its meaning: the same settings and seed give the same losses.

released_losses.json was written by running this file on the code of 6b4bab9. Never write it again.
"""

import json
from dataclasses import asdict
from pathlib import Path

import pytest
import torch
from helpers import ROOT

from model.core.versions import Version
from model.networks import build_network, build_objective
from model.objectives.preparation import build_examples
from model.runs import Run
from model.settings import PRESETS
from model.training.batches import epoch_batches
from model.training.distributed import World
from model.training.loop import Trainer

RECORDED = Path(__file__).with_name("released_losses.json")
STORED = ROOT / "tests" / "released" / "format-2"
SMALL = {"precision": "fp32", "parser_size": 16, "batch_questions": 6}
CASES = {
    "quick": ("quick", {}),
    "quick, supervised partners": ("quick", {"supervise_partners": True}),
    "paper": ("paper", {}),
    "mtmsn": ("quick", {"model": "mtmsn", "pairs": "none"}),
}


def first_updates(settings):
    version = Version.open(STORED / "version")
    passages, questions = version.passages(), version.questions()
    pairs = [] if settings.pairs == "none" else version.pairs()
    torch.manual_seed(settings.seed)
    network = build_network(settings, STORED / "run" / "encoder")
    examples, _ = build_examples(network, passages, questions, pairs, version.marks())
    objective = build_objective(network, passages, questions)
    trainer = Trainer(network, examples, World(torch.device("cpu")), objective)
    return [trainer.update(batch) for batch in epoch_batches(examples, settings, 0)[:4]]


@pytest.mark.parametrize("case", CASES)
def test_a_stored_runs_settings_give_the_losses_that_they_gave(case):
    recorded = json.loads(RECORDED.read_text())[case]
    updates = first_updates(Run(Path(), recorded).settings)
    for now, then in zip(updates, recorded["updates"], strict=True):
        assert now == pytest.approx(dict.fromkeys(now, 0) | then, rel=2e-3, abs=1e-6)


def test_the_paper_preset_is_as_released():
    recorded = json.loads(RECORDED.read_text())["paper"]
    unseen = {"checkpoint_minutes": 0}  # changes no weight
    assert PRESETS["paper"].updated(SMALL | unseen) == Run(Path(), recorded).settings


if __name__ == "__main__":
    chosen = {case: PRESETS[preset].updated(SMALL | more) for case, (preset, more) in CASES.items()}
    cases = {k: {"settings": asdict(s), "updates": first_updates(s)} for k, s in chosen.items()}
    with RECORDED.open("x") as file:
        print(json.dumps(cases, indent=1), file=file)
