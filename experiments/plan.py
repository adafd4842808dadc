"""Every run of the experiments, and the versions that they train on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from model.compat.old_runs import FORMAT_2_SETTINGS
from model.core.errors import InputError, suggest
from model.settings import PRESETS

_TABLE_4 = "--subset min-max-count --sources template --TemplatePairs-templates paper"

# Tags, and the flags of PairingDataset that build them. The last one built stays `latest`.
VERSIONS = {
    "no-generated": "--sources found,template",  # iid's questions, without the wait for BART
    "paper-rule": "--FoundPairs-rule paper --GeneratedPairs-rule paper",
    "complex-arithmetic": "--subset complex-arithmetic",
    "filter-argmax": "--subset filter-argmax",
    "max-min": f"{_TABLE_4} --TemplatePairs-types max,min",
    "max-count": f"{_TABLE_4} --TemplatePairs-types max,count",
    "max-min-count": f"{_TABLE_4} --TemplatePairs-types max,min,count",
    "tuning": "--subset min-max-count --sources template --Splits-validation-fraction 0.3",
    "iid": "",
}
# The tables were measured without siblings, and with these values in place of today's defaults.
VERSIONS = {tag: f"{flags} --TemplatePairs-siblings false" for tag, flags in VERSIONS.items()}
MEASURED_WITH = FORMAT_2_SETTINGS | {"pair_weight": 50}


@dataclass(frozen=True)
class Planned:
    experiment: str
    row: str
    version: str
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    preset: str = "quick"

    @property
    def name(self) -> str:
        return f"{self.experiment}/{self.row}/{self.seed}"


# As in the paper: its questions, and no practice ones. Without early stopping, an experiment's rows
# make the same number of updates, since neither pairs nor model change the training questions.
# Freezing half the encoder saves a third of the time.
EQUAL = MEASURED_WITH | {
    "paper_set_only": True,
    "practice": 0,
    "patience": 1000,
    "frozen_share": 0.5,
    "learning_rate": 3e-4,
}
NONE = EQUAL | {"pairs": "none"}
_PAIRED = EQUAL | {"pairs": "all"}
MTMSN = NONE | {"model": "mtmsn"}
# About 300 updates each, which one slow core makes in under 20 minutes.
IID = {"batch_questions": 16}
POOLED = {"epochs": 1, "batch_questions": 8}
FEW_QUESTIONS = {"epochs": 4, "batch_questions": 8}
LONGER = {"epochs": 8}
LIGHTER = {"pair_weight": 5}
ALL = _PAIRED | LIGHTER
SHORT = {
    "encoder": PRESETS["quick"].encoder,
    "epochs": 3,
    "max_partners": 1,
    "count_pretraining_steps": 400,
    "span_pretraining_epochs": 20,
}

TUNING = "tuning"  # the experiment whose runs are scored on validation alone
_PLAIN = {"word_overlap": False, "local_size": 0}
_JOINT = {"encoding": "joint"}
_ONE_PARTNER = {"max_partners": 1}
TRIED = {
    "none": NONE,
    "none-faster": NONE | {"head_learning_rate": 6e-3},
    "none-plain": NONE | _PLAIN,
    "none-joint": NONE | _JOINT,
    "none-longer": NONE | LONGER,
    "all": _PAIRED,
    "all-heavier": _PAIRED | {"pair_weight": 500},
    "all-one-partner": _PAIRED | _ONE_PARTNER,
    "all-plain": _PAIRED | _PLAIN,
    "all-joint": _PAIRED | _JOINT | _ONE_PARTNER,
    "all-longer": _PAIRED | LONGER,
    "all-longer-lighter": _PAIRED | LONGER | LIGHTER,
}

RUNS = [
    *(Planned(TUNING, row, TUNING, FEW_QUESTIONS | settings) for row, settings in TRIED.items()),
    # Tables 1 and 2
    *(Planned("iid", "none", "no-generated", NONE | IID, seed) for seed in range(3)),
    *(Planned("iid", "all", "iid", ALL | IID, seed) for seed in range(3)),
    Planned("iid", "found", "no-generated", ALL | IID | {"pairs": "found"}),
    Planned("iid", "template", "no-generated", ALL | IID | {"pairs": "template"}),
    Planned("iid", "generated", "iid", ALL | IID | {"pairs": "generated"}),
    Planned("iid", "all-paper-rule", "paper-rule", ALL | IID),
    Planned("iid", "mtmsn", "no-generated", MTMSN | IID),
    # Table 3
    *(
        Planned(split, row, split, settings | POOLED)
        for split in ("complex-arithmetic", "filter-argmax")
        for row, settings in {"none": NONE, "all": ALL, "mtmsn": MTMSN}.items()
    ),
    # Table 4
    Planned("min-max-count", "none", "max-min-count", NONE | FEW_QUESTIONS | LONGER),
    *(
        Planned("min-max-count", types, types, ALL | FEW_QUESTIONS | LONGER)
        for types in ("max-min", "max-count", "max-min-count")
    ),
    # Outside the tables
    Planned(TUNING, "paper-preset", TUNING, {"pairs": "all"} | SHORT, preset="paper"),
    *(
        Planned("best", "all", "iid", MEASURED_WITH | {"pairs": "all"}, seed, "best")
        for seed in range(2)
    ),
]


def select(patterns: Sequence[str]) -> list[Planned]:
    """The runs that match any EXPERIMENT[/ROW[/SEED]], where * is anything. No pattern is all."""

    def matches(run: Planned, pattern: str) -> bool:
        return fnmatchcase(f"{run.name}/", f"{pattern.rstrip('/')}/*")

    for pattern in patterns:
        if not any(matches(run, pattern) for run in RUNS):
            known = {name for r in RUNS for name in (r.experiment, f"{r.experiment}/{r.row}")}
            raise InputError(f"no run matches '{pattern}'; {suggest(pattern, known)}")
    return [run for run in RUNS if any(matches(run, pattern) for pattern in patterns or ["*"])]
