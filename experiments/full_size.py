"""The steps of `make paper` that come before training."""

from argparse import Namespace

from model.core.errors import InputError
from model.core.output.terminal import format_table
from model.core.pretrained.devices import pick_device
from model.core.tables import SPLITS
from model.core.versions import Version

PAPER_SET_QUESTIONS = (18_299, 2_460, 2_456)  # by split


def require_gpu(args: Namespace) -> None:
    """Fail if the paper's recipe would run on a CPU."""
    if pick_device().type == "cpu":
        raise InputError(
            "torch finds no GPU, and on a CPU the paper's training takes weeks or months. "
            "To go on anyway: make paper ALLOW_CPU=1"
        )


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
