import random

import pytest
from lessons import random_program

from model.core.language import ROOT_TYPES, ProgramError, parse
from model.nmn.parsing.grammar import Grammar


def test_programs_survive_writing_and_deriving():
    rng, grammar = random.Random(0), Grammar()
    for _ in range(300):
        program = random_program(rng, rng.choice(ROOT_TYPES))
        assert parse(str(program)) == program
        actions, steps = grammar.derive(program)
        assert grammar.build(actions).shape == program.shape
        emitted = [grammar.actions[actions[step]].module for step in steps]
        assert emitted == [node.module for node in program.post_order()]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cont(find[x])", "did you mean 'count'"),
        ("count(find[x]", "character 14: expected"),
        ("count(find) x", "character 13: unexpected"),
        ("count(find-num(find))", r"count takes \(Attention\) but is given \(Number\)"),
        ("find[x]", "gives no answer"),
        ("spans(" + "filter(" * 5000 + "find" + ")" * 5001, "past the limit"),
    ],
    ids=range(6),
)
def test_bad_programs_are_explained(text, cause):
    with pytest.raises(ProgramError, match=cause):
        parse(text)
