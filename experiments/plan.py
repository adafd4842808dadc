"""Every run of the experiments, and the versions that they train on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from model.core.errors import InputError, suggest
from paired_nmn.trials import ALL, NONE, ROWS, UNTIED, Changes

Scored = Literal["paper set", "all", "validation"]

HELD_OUT, EVERYDAY, PAPER = "cheat-held-out", "everyday", "paper"
SUPERVISED = "supervised"
_COUNTS = (
    "count_plays,count_scorers,count_named,count_over_bound,count_or_figure,"
    "count_difference,compare_counts,season_record"
)
_TABLE_4 = (
    "--subset min-max-count --sources template --TemplatePairs-practice true "
    "--PracticeQuestions-per-passage 128 --PracticeQuestions-kinds yards,count_plays "
    "--PracticeQuestions-held-out true --PracticeQuestions-hard false"
)

# Tags, and the flags of PairingDataset that build them. The last one built stays `latest`.
VERSIONS = {
    "cheat": _TABLE_4,
    HELD_OUT: f"{_TABLE_4} --Splits-withheld {_COUNTS}",
    "complex-arithmetic": "--subset complex-arithmetic",
    EVERYDAY: (
        "--sources template --PracticeQuestions-made-up 491 --PracticeQuestions-lookups 1200"
    ),
    PAPER: (
        "--Programs-rules paper --TemplatePairs-templates paper --TemplatePairs-practice true "
        "--FoundCandidates-judge none --FoundPairs-rule paper --GeneratedPairs-rule paper "
        "--PracticeQuestions-per-passage 48"
    ),
    "iid": "",
}


@dataclass(frozen=True)
class Planned:
    experiment: str
    row: str
    version: str
    settings: Changes
    seed: int = 0
    preset: str = "quick"
    scored: Scored = "paper set"

    @property
    def name(self) -> str:
        return f"{self.experiment}/{self.row}/{self.seed}"

    @property
    def changes(self) -> Changes:
        return {**self.settings, "seed": self.seed}


# Its heads are too shallow to learn from a frozen encoder.
MTMSN = {"mtmsn": {"model": "mtmsn", "frozen_share": 0.67, "head_learning_rate": 1e-3}}

# As in the paper: its questions, with no practice ones and no reader. Only `max_steps` ends a run,
# and its last weights are kept, so validation answers choose nothing.
EQUAL = {
    "paper_set_only": True,
    "practice": 0,
    "reader": "none",
    "epochs": 100,
    "validate_every": 100,
    "batch_questions": 16,
    "max_steps": 400,
}
LAST_WEIGHTS = {"validate_every": 100}
# Errors on counts slow the cheat, so it gets more time, and they weigh half.
ANSWERED_COUNTS = LAST_WEIGHTS | {"epochs": 22, "count_spread": 2}
# Neither has a tie. Their partners teach the parser, as those of `untied` do.
REMEDIES: dict[str, Changes] = {
    "argument-only": ROWS[UNTIED] | {"parts": "argument-only"},
    "exact-sets": ROWS[UNTIED] | {"readout": "direct"},
}
# What `train --init starter` does unless told otherwise. It suits about a hundred questions.
FINE_TUNING: Changes = {
    "learning_rate": 1e-4,
    "head_learning_rate": 5e-4,
    "batch_questions": 8,
    "epochs": 8,
    "patience": 8,
    "validate_every": 1,
}
WITHOUT: dict[str, Changes] = {
    "no-practice": {"practice": 0},
    "no-search": {"searched_programs": False},
    "no-pairs": ROWS[NONE],
}
# `paper` takes nothing from a partner but its tie, so it has no row `untied`.
PAPER_ROWS = {NONE: ROWS[NONE], ALL: ROWS[ALL], SUPERVISED: {"supervise_partners": True}}
# The paper's own encoder. An update takes it about four seconds on one core.
BERT_BASE = {
    "pairs": "none",
    "encoder": "bert-base-uncased",
    "encoder_layers": 0,
    "learning_rate": 5e-5,
    "head_learning_rate": 1e-3,
}


def _runs(
    experiment: str,
    version: str,
    common: Changes,
    rows: Mapping[str, Changes],
    seeds: int,
    preset: str = "quick",
    scored: Scored = "paper set",
) -> Iterator[Planned]:
    for row, own in rows.items():
        for seed in range(seeds):
            yield Planned(experiment, row, version, {**common, **own}, seed, preset, scored)


RUNS = [
    *_runs("cheat", "cheat", ANSWERED_COUNTS, ROWS, 5, "paper-small"),
    *_runs(HELD_OUT, HELD_OUT, LAST_WEIGHTS, ROWS, 5, "paper-small"),
    *_runs(HELD_OUT, HELD_OUT, LAST_WEIGHTS, REMEDIES, 3, "paper-small"),
    *_runs(PAPER, PAPER, LAST_WEIGHTS, PAPER_ROWS, 3, "paper-cpu"),
    *_runs(PAPER, PAPER, LAST_WEIGHTS, {"mtmsn": {"model": "mtmsn"}}, 1, "paper-cpu"),
    *_runs(PAPER, PAPER, LAST_WEIGHTS, {"bert-base": BERT_BASE}, 1, "paper-cpu"),
    *_runs("complex-arithmetic", "complex-arithmetic", EQUAL, ROWS, 5),
    *_runs("complex-arithmetic", "complex-arithmetic", EQUAL, MTMSN, 2),
    *_runs("default", "iid", {}, ROWS, 3, scored="all"),
    *_runs("presets", EVERYDAY, LAST_WEIGHTS, {"starter": {}}, 1, "best", scored="all"),
    *_runs("presets", "iid", {}, {"best": {}}, 1, "best", scored="all"),
    *_runs("starter", EVERYDAY, LAST_WEIGHTS, WITHOUT, 1, "best", scored="validation"),
    # A second seed, with and without pairs. The first with pairs is presets/starter/0.
    Planned("starter", "starter", EVERYDAY, LAST_WEIGHTS, 1, "best", "validation"),
    Planned("starter", "no-pairs", EVERYDAY, LAST_WEIGHTS | ROWS[NONE], 1, "best", "validation"),
]


def select(patterns: Sequence[str]) -> list[Planned]:
    """The runs that match any EXPERIMENT[/ROW[/SEED]], where * is anything, or else all."""

    def matches(run: Planned, pattern: str) -> bool:
        return fnmatchcase(f"{run.name}/", f"{pattern.rstrip('/')}/*")

    for pattern in patterns:
        if not any(matches(run, pattern) for run in RUNS):
            known = {name for r in RUNS for name in (r.experiment, f"{r.experiment}/{r.row}")}
            raise InputError(f"no run matches '{pattern}'; {suggest(pattern, known)}")
    return [run for run in RUNS if any(matches(run, pattern) for pattern in patterns or ["*"])]
