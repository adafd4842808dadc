"""A released setting keeps its meaning: the same settings and seed give the same losses.

released_losses.json holds the first updates that the code of 6b4bab9 took. Never write it again.
"""

import json
from pathlib import Path

import pytest
import torch
from helpers import ROOT

from model.core.versions import Version
from model.legacy.records import upgraded
from model.objectives.preparation import build_examples
from model.presets import PRESETS
from model.runs import Run
from model.training.batches import epoch_batches
from model.training.distributed import World
from model.training.loop import Trainer

RECORDED = Path(__file__).with_name("released_losses.json")
STORED = ROOT / "tests" / "released" / "format-2"
MODULES = Run.open(STORED / "run").record["modules"]
SMALL = {"precision": "fp32", "parser_size": 16, "batch_questions": 6}
CASES = ("quick", "quick, supervised partners", "paper", "mtmsn")


def stored_run(case):
    record = {"format_version": 2, "preset": case.partition(",")[0], "modules": MODULES}
    recorded = json.loads(RECORDED.read_text())[case]
    return Run(Path(), upgraded(record | recorded, Path("absent")))


def first_updates(run):
    version, settings, parts = Version.open(STORED / "version"), run.settings, run.parts()
    pairs = [] if settings.pairs == "none" else version.pairs()
    torch.manual_seed(settings.seed)
    network = parts.network(STORED / "run" / "encoder", MODULES)
    tables = version.passages(), version.questions(), pairs, version.marks()
    examples, _ = build_examples(network, *tables, parts.bare_rules)
    trainer = Trainer(parts.objective(network), examples, World(torch.device("cpu")), parts.clip)
    return [trainer.update(batch) for batch in epoch_batches(examples, settings, 0)[:4]]


@pytest.mark.parametrize("case", CASES)
def test_a_stored_runs_settings_give_the_losses_that_they_gave(case):
    run = stored_run(case)
    for now, then in zip(first_updates(run), run.record["updates"], strict=True):
        assert now == pytest.approx(dict.fromkeys(now, 0) | then, rel=2e-3, abs=1e-6)


def test_the_paper_preset_has_the_released_settings_but_for_its_departures():
    # The first changes no weight. The second was divided by the batch of 2.
    unseen = {"checkpoint_minutes": 0, "pair_weight": 2}
    published = {"count_spread": 0.08, "damp_answers": False, "whole_arguments": False}
    assert PRESETS["paper"].updated(SMALL | unseen | published) == stored_run("paper").settings
