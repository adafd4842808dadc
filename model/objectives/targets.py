"""What supervises a question: its program, its arguments' words and its answer."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle, islice

from model.core.language import Node, Type
from model.core.tables import Answer, Mark
from model.core.text import Token, occurrences, words
from model.encoding.features import PassagePieces, argument_pieces
from model.encoding.packing import Item
from model.nmn.execution.executor import Step, compile_program
from model.nmn.execution.options import Route, gold_route
from model.nmn.parsing.grammar import Grammar

READINGS = 6  # of every gold number, with repeats, so that a batch's fit one tensor

# For each answer string, the wordpieces of each place where it stands.
Taggings = list[list[range]]


@dataclass(frozen=True, eq=False)
class Supervised:
    """A question with its gold program, ready for the losses."""

    item: Item
    answer: Answer
    root: Type
    actions: list[int]
    steps: list[Step]
    arguments: list[tuple[int, list[int]]]  # a parser step, and the wordpieces to attend to
    answer_code: tuple[int, ...] | None  # for a number or a date: the code of each reading
    taggings: Taggings  # for a Spans root
    route: Route = ()  # for a comparison
    members: tuple[tuple[int, list[int]], ...] = ()  # a node, and the wordpieces of its set
    consults: Node | None = None  # its program, if its steps may consult the reader
    unanswerable: bool = False


def supervise(item: Item, program: Node, answer: Answer, grammar: Grammar) -> Supervised:
    derivation = grammar.derive(program)
    arguments = [
        (step, pieces)
        for node, step in zip(program.post_order(), derivation.steps, strict=True)
        if (pieces := argument_pieces(node.argument, item.question))
    ]
    spans, steps = program.type is Type.SPANS, compile_program(program, derivation)
    codes = [] if spans else item.gold_codes(answer, program.type)
    return Supervised(
        item,
        answer,
        program.type,
        derivation.actions,
        steps,
        arguments,
        tuple(islice(cycle(codes), READINGS)) or None,
        taggings(answer, item.passage) if spans and program.children else [],
        gold_route(program, steps, answer),
    )


def marked_members(target: Supervised, marks: list[Mark]) -> tuple[tuple[int, list[int]], ...]:
    """A marked question's `filter` without marks of its own should pass nothing."""
    places = [(m, at) for m in marks for at in target.item.passage.covering((m.start, m.end))[:1]]
    return tuple(
        (node, [at for m, at in places if m.module == step.module and m.node in (-1, node)])
        for node, step in enumerate(target.steps)
        if marks and step.module in ("find", "filter")
    )


def taggings(answer: Answer, passage: PassagePieces) -> Taggings:
    """Occurrences are kept apart, longer strings first, so that their likelihood factorises."""
    taken: set[int] = set()
    found = []
    for string in sorted(dict.fromkeys(answer.strings), key=len, reverse=True):
        places = []
        for span in occurrences(string, _passage_words(passage)):
            pieces = passage.covering(span)
            if pieces and span[1] <= passage.offsets[-1][1] and taken.isdisjoint(pieces):
                taken.update(pieces)
                places.append(pieces)
        found.append(places)
    return [places for places in found if places]


@lru_cache(maxsize=1)  # a passage's questions come together
def _passage_words(passage: PassagePieces) -> list[Token]:
    return words(passage.text)
