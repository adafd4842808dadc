"""What a set of templates gives."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from model.core.language import Node
from model.core.tables import Question
from pipeline.superlatives import OPPOSITE_MODULES


@dataclass(frozen=True)
class TiedPartner:
    kind: str
    question: str
    program: Node
    ties: tuple[tuple[int, int], ...]  # a node of the original program, and one of this


Writer = Callable[[list[Question]], list[list[TiedPartner]]]  # each question's partners


def inverted(node: Node) -> Node:
    return replace(
        node,
        module=OPPOSITE_MODULES.get(node.module, node.module),
        children=tuple(map(inverted, node.children)),
    )
