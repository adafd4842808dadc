"""A few questions of every root type, random programs, and short training."""

import torch

from model.core.language import MODULES, Node, Type
from model.core.tables import Answer, Pair, Question
from model.training.distributed import World
from model.training.loop import Trainer

PASSAGES = {
    "game": "Prellow made a 33-yard field goal. Then Naskow made a 49-yard field goal. "
    "Later Prellow made a 20-yard field goal. Ruskerby had a 7-yard touchdown run.",
    "war": "The siege began on 3 May 1702. The treaty was signed in 1710. The war ended in 1731.",
    "bare": "Nothing here can be counted",
}
LESSONS = [
    ("game", "How many field goals?", "count(find[field goals])", "3"),
    (
        "game",
        "How many goals over 30, not 40?",
        "count(filter-num-gt(find[goals], question-num[30]))",
        "2",
    ),
    ("game", "How many touchdown runs?", "count(find[touchdown runs])", "1"),
    ("game", "Longest field goal?", "find-num(find-max-num(find[field goal]))", "49"),
    ("game", "Shortest field goal?", "find-num(find-min-num(find[field goal]))", "20"),
    ("game", "Who had a run?", "spans(project[Who](find[run]))", "Ruskerby"),
    ("game", "Naskow less the run?", "num-diff(find-num(find[Naskow]), find-num(find[run]))", "42"),
    ("game", "What is left of the run?", "num-diff(implicit-num, find-num(find[run]))", "93"),
    (
        "war",
        "First, siege or treaty?",
        "spans(date-compare-lt(find[treaty], find[siege]))",
        "siege",
    ),
    ("war", "Years from siege to treaty?", "time-diff(find[treaty], find[siege])", "8"),
    ("war", "How many years was the war?", "time-diff-single(find[war])", "29"),
    ("war", "When was the siege?", "find-date(find[siege])", "3 May 1702"),
    ("war", "When was the treaty?", "find-date(find[treaty])", "1710"),
]
QUESTIONS = [
    Question(
        str(at), passage, text, program=program, paper_set=True, answer=Answer(spans=(answer,))
    )
    for at, (passage, text, program, answer) in enumerate(LESSONS)
]
PAIRS = [Pair("0", "3", "found", "match", 0, 0, "", "")]


def objective_of(network):
    return network.parts.objective(network)


def trainer_of(network, examples):
    return Trainer(objective_of(network), examples, World(torch.device("cpu")), network.parts.clip)


def fit(network, examples):
    """Every update takes all the examples."""
    trainer = trainer_of(network, examples)
    for _ in range(trainer.total_steps):
        trainer.update(examples)


def random_program(rng, kind, depth=0, module=None):
    fitting = [name for name, signature in MODULES.items() if signature.output is kind]
    leaves = {Type.ATTENTION: "find", Type.NUMBER: "question-num"} if depth > 2 else {}
    module = module or leaves.get(kind) or rng.choice(fitting)
    children = tuple(random_program(rng, child, depth + 1) for child in MODULES[module].inputs)
    return Node(module, children, "".join(rng.choices("ab ][\\(),\n", k=rng.randrange(5))))
