"""A made-up world of football reports, in which one skill has no answers to learn from.

Training asks for the longest and shortest of three kinds of play, but counts only field goals.
The test also counts the other two kinds, on new passages.
"""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from model.core.files import write_json

LONGEST, SHORTEST, COUNT, HELD_OUT = SKILLS = ("longest", "shortest", "count", "held-out count")
TAUGHT = (LONGEST, SHORTEST, COUNT)


class Kind(NamedTuple):
    one: str
    many: str


FIELD_GOAL = Kind("field goal", "field goals")
# The plurals of the last two are in no passage, and in no training question that has an answer.
# With "touchdown passes", a network could count by "touchdown", and would need no pairs.
KINDS = (FIELD_GOAL, Kind("touchdown", "touchdowns"), Kind("punt", "punts"))
WORDINGS = (
    "{player} had a {yards}-yard {kind}.",
    "{player} made a {kind} of {yards} yards.",
    "Then came a {yards}-yard {kind} by {player}.",
)
PLAYERS = "Aldo Bram Cato Dov Emil Finn Hollis Jory Kip Lars Milo Nico".split()
YARDS = range(10, 60)
PLAYS = range(5, 9)  # in a passage


class Play(NamedTuple):
    kind: Kind
    yards: int


class Asked(NamedTuple):
    skill: str
    question: str
    answer: int


def write_world(
    folder: Path,
    seed: int,
    train_passages: int = 600,
    test_passages: int = 100,
    questions_each: int = 2,
) -> tuple[Path, Path]:
    """Write a train and a test file in DROP's layout. `skill_of` reads their question ids.

    A training passage has a few questions of the taught skills, and a test passage has all.
    """
    rng = random.Random(f"world {seed}")
    sizes = {"train": train_passages, "test": test_passages}
    for split, size in sizes.items():
        document = {}
        for key in (f"{split}{at:04}" for at in range(size)):
            passage, plays = _report(rng)
            asked = list(_questions(plays))
            if split == "train":
                asked = [each for each in asked if each.skill in TAUGHT]
                asked = rng.sample(asked, min(questions_each, len(asked)))
            pairs = [_qa_pair(f"{key}-{at}", each) for at, each in enumerate(asked)]
            document[key] = {"passage": passage, "qa_pairs": pairs}
        write_json(folder / f"{split}.json", document)
    return folder / "train.json", folder / "test.json"


def skill_of(question_id: str) -> str:
    return question_id.partition(":")[2]


def _report(rng: random.Random) -> tuple[str, list[Play]]:
    """Each kind happens at least once, and no two plays are equally long."""
    kinds = [*KINDS, *rng.choices(KINDS, k=rng.choice(PLAYS) - len(KINDS))]
    rng.shuffle(kinds)
    plays = list(map(Play, kinds, rng.sample(YARDS, len(kinds))))
    sentences = [
        rng.choice(WORDINGS).format(player=rng.choice(PLAYERS), yards=yards, kind=kind.one)
        for kind, yards in plays
    ]
    return " ".join(sentences), plays


def _questions(plays: list[Play]) -> Iterator[Asked]:
    for kind in KINDS:
        lengths = [play.yards for play in plays if play.kind is kind]
        for skill, pick in ((LONGEST, max), (SHORTEST, min)):
            yield Asked(skill, f"How many yards was the {skill} {kind.one}?", pick(lengths))
        skill = COUNT if kind is FIELD_GOAL else HELD_OUT
        yield Asked(skill, f"How many {kind.many} were there?", len(lengths))


def _qa_pair(key: str, asked: Asked) -> dict[str, Any]:
    answer = {"number": str(asked.answer)}
    return {"query_id": f"{key}:{asked.skill}", "question": asked.question, "answer": answer}
