"""The steps of `make paper` that come before training."""

import timeit
from argparse import Namespace

from model.core.errors import InputError
from model.core.output.terminal import format_table, warn
from model.core.pretrained.devices import describe_device, pick_device
from model.core.tables import SPLITS
from model.core.versions import Version
from model.presets import PRESETS

PAPER_SET_QUESTIONS = (18_299, 2_460, 2_456)  # by split
BERT_BASE_WEIGHTS = 85e6  # without the embeddings, which are only looked up
OPERATIONS_PER_WEIGHT = 6  # for each wordpiece: two forward and four backward
WORDPIECES = 300  # about a DROP passage with its question
READINGS = 5  # of each question: one without pairs, and about two in each run with them


def device(args: Namespace) -> None:
    """Print the device that the paper's recipe would run on, and refuse a CPU."""
    found = pick_device()
    print(f"Device: {describe_device(found)}")
    if found.type == "cpu":
        days = paper_training_days(_operations_per_second())
        cost = f"on this CPU the paper's training takes {days:.0f} days or more, if run to its end"
        if not args.allow_cpu:
            raise InputError(f"torch finds no GPU; {cost}. To go on anyway: make paper ALLOW_CPU=1")
        warn(cost)


def counts(args: Namespace) -> None:
    """Print a version's question and pair counts beside the paper's."""
    version = Version.open(args.version, args.artifacts)
    ours = version.manifest["counts"]
    paired = ours["paired_questions"]
    generated = {pair.partner_id for pair in version.pairs() if pair.source == "generated"}
    rows = [
        *(
            [f"{split} questions of the paper set", ours["paper_set"][split], published]
            for split, published in zip(SPLITS, PAPER_SET_QUESTIONS, strict=True)
        ),
        ["found pairs", ours["pairs"].get("found", 0), 7_018],
        ["questions with a found partner", paired.get("found", 0), 6_039],
        ["questions with a template partner", paired.get("template", 0), 10_882],
        ["generated partners", len(generated), 2_632],
        ["questions with a generated partner", paired.get("generated", 0), 2_079],
    ]
    print(format_table(["", f"version {version.id}", "paper"], rows))


def paper_training_days(speed: float) -> float:
    """The runs of `make paper`, to their last epoch, at so many operations a second."""
    readings = PAPER_SET_QUESTIONS[0] * PRESETS["paper"].epochs * READINGS
    return readings * WORDPIECES * OPERATIONS_PER_WEIGHT * BERT_BASE_WEIGHTS / speed / 86_400


def _operations_per_second() -> float:
    """Of BERT's largest matrix product, which no training exceeds."""
    import torch

    text, layer = torch.ones(WORDPIECES, 768), torch.ones(768, 3072)
    seconds = min(timeit.repeat(lambda: text @ layer, number=1, repeat=10))
    return 2 * WORDPIECES * layer.numel() / seconds
