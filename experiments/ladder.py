"""What each of our departures from the paper's losses is worth.

A rung trains `paper-cpu` on some kinds alone. It is scored on held-out practice questions and on
validation's paper set. Build its version with
`python -m experiments versions paper --data DIR --flags="--PracticeQuestions-held-out true"`.
"""

import random
import sys
import time
from argparse import Namespace
from collections import defaultdict
from copy import deepcopy
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch

from experiments.command import Command
from experiments.ledger import Ledger, Line
from model.core.errors import InputError, suggest
from model.core.metric import score
from model.core.pretrained.devices import pick_device
from model.core.tables import DROP_ORIGIN, PRACTICE_ORIGIN, TRAIN, VALIDATION, Question
from model.core.versions import Version
from model.evaluation.predict import Predictor
from model.nmn.modules.readouts import Readout
from model.objectives.preparation import build_examples
from model.parts import parts_of
from model.presets import PRESETS
from model.training.batches import epoch_batches
from model.training.distributed import World
from model.training.loop import Trainer

SCORED = 100  # practice questions of each kind
# A question is of the first kind whose words its program has.
KINDS = {
    "dates": "date-compare",
    "numbers": "num-compare",
    "durations": "time-diff-single",
    "years": "time-diff",
    "counts": "count(",
    "spreads": "num-diff(find-num(find-m",
    "differences": "num-diff",
    "sums": "num-add",
    "players": "spans(",
    "yards": "",
}


class Rung(NamedTuple):
    updates: int
    kinds: tuple[str, ...]
    changes: dict[str, Any] = {}  # noqa: RUF012


_CONTROL = partial(Rung, 300, ("dates", "numbers", "years", "differences"))
_PUBLISHED = {"damp_answers": False, "whole_arguments": False}
RUNGS = {
    "counts": Rung(400, ("counts",)),
    "narrow-bell": Rung(400, ("counts",), {"count_spread": 0.08}),
    "mended": _CONTROL(),
    "loose-arguments": _CONTROL({"whole_arguments": False}),
    "published": _CONTROL(_PUBLISHED),
    "published-paired": _CONTROL(_PUBLISHED | {"pairs": "all"}),
}
_READOUTS: dict[int, Any] = {}  # by seed: no rung changes their pre-training, which is slow


def kind_of(question: Question) -> str:
    return next(kind for kind, words in KINDS.items() if words in (question.program or ""))


def climb(rung: Rung, version: Version, seed: int, args: Namespace) -> Line:
    planned = {"pairs": "none", "seed": seed, "max_steps": rung.updates, "epochs": 100}
    settings = PRESETS["paper-cpu"].updated(planned | rung.changes | dict(args.set))
    torch.manual_seed(seed)
    parts, device = parts_of(settings), pick_device(args.device)
    network, passages = parts.network().to(device), version.passages()
    objective, everything = parts.objective(network), version.questions()
    asked = [q for q in everything if q.paper_set or q.origin == PRACTICE_ORIGIN]
    asked = [q for q in asked if q.split in (TRAIN, VALIDATION) and not q.repeat_of]
    random.Random(0).shuffle(asked)

    readouts = torch.nn.ModuleList(part for part in network.modules() if isinstance(part, Readout))
    if seed not in _READOUTS:
        objective.pretrain(build_examples(network, passages, asked, [])[0], quiet=True)
        _READOUTS[seed] = deepcopy(readouts.state_dict())
    readouts.load_state_dict(_READOUTS[seed])

    asked = [question for question in asked if kind_of(question) in rung.kinds]
    partners = [q for q in everything if q.origin not in (DROP_ORIGIN, PRACTICE_ORIGIN)]
    pairs = [] if settings.pairs == "none" else version.pairs()
    tables = passages, [*asked, *partners], pairs
    examples, _ = build_examples(network, *tables, bare_rules=parts.bare_rules)
    trainer, started = Trainer(objective, examples, World(device), parts.clip), time.process_time()
    batches = (b for at in range(settings.epochs) for b in epoch_batches(examples, settings, at))
    updates = [trainer.update(next(batches)) for _ in range(trainer.total_steps)]
    line = {
        "updates": len(updates),
        "minutes": round((time.process_time() - started) / 60, 1),
        "gradient_norm": round(fmean(update["gradient_norm"] for update in updates), 1),
    }
    scored = [question for question in asked if question.split == VALIDATION]
    return line | _scores(Predictor(network, passages), scored) | {"version": version.id}


def _scores(predictor: Predictor, questions: list[Question]) -> Line:
    columns: dict[str, list[Question]] = defaultdict(list)
    for question in questions:
        if question.origin == DROP_ORIGIN:
            columns["real"].append(question)
            columns[f"real_{kind_of(question)}"].append(question)
        elif len(own := columns[kind_of(question)]) < SCORED:
            own.append(question)
    distinct = {q.question_id: q for some in columns.values() for q in some}
    answers = predictor.answers(list(distinct.values()))
    return {column: round(score(columns[column], answers).f1, 1) for column in sorted(columns)}


def measure(args: Namespace) -> None:
    version = Version.open(args.artifact, args.artifacts)
    ledger = Ledger(args.out, ("rung", "seed"), ("rung", "version"))
    if unknown := [name for name in args.rungs if name not in RUNGS]:
        raise InputError(f"no rung is called '{unknown[0]}'; {suggest(unknown[0], RUNGS)}")
    for seed in args.seeds:
        for name in args.rungs or RUNGS:
            line = ledger.once((name, seed), partial(climb, RUNGS[name], version, seed, args))
            print({key: value for key, value in line.items() if value is not None}, flush=True)


COMMAND = Command(description=__doc__)
COMMAND.set_defaults(action=measure)
COMMAND.add_argument("rungs", nargs="*", help="default: all of them")
COMMAND.add_version()
COMMAND.add_training_settings()
COMMAND.add_argument("--seeds", type=int, nargs="+", default=[0])
COMMAND.add_argument("--out", type=Path, required=True, help="a CSV file; its rungs are skipped")

if __name__ == "__main__":
    sys.exit(COMMAND.main())
