"""What a template writes for a question."""

from dataclasses import dataclass

from model.core.language import Node


@dataclass(frozen=True)
class TiedPartner:
    kind: str
    question: str
    program: Node
    ties: tuple[tuple[int, int], ...]  # a node of the original program, and one of this
