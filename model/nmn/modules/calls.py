"""What a module is given when it runs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from torch import Tensor

from model.encoding.encoder import Encoded
from model.encoding.packing import Batch

# What a module may note beside its output.
WINNER = "winner"  # [n, 2] the log chance that each input of a comparison wins
GROUNDED = "grounded"  # [n, T] for each reading, the log mass on number or date wordpieces


@dataclass
class Scene:
    """What all modules share while a batch's programs run."""

    batch: Batch
    encoded: Encoded
    passage_parts: dict[str, tuple[Tensor, Tensor]] = field(default_factory=dict)
    # Side losses by name, each as (questions [n], losses [n]).
    losses: dict[str, list[tuple[Tensor, Tensor]]] = field(default_factory=dict)
    matches: Any = None  # of question words in the passage, once a local network needs them
    inspected: bool = False  # whether to note what only explanations need
    windowed: bool = False  # whether alignments add the window loss


@dataclass
class Calls:
    """The calls of one module."""

    scene: Scene
    questions: Tensor  # [n]
    argument: Tensor  # [n, Q] the parser's attention at the step that emitted the call
    notes: dict[tuple[str, int], Tensor] = field(default_factory=dict)

    @cached_property
    def rows(self) -> Tensor:
        return self.scene.batch.rows[self.questions]

    @cached_property
    def mask(self) -> Tensor:
        return self.scene.batch.passage_mask[self.rows]  # [n, T]

    @cached_property
    def words(self) -> Tensor:
        return self.scene.encoded.questions.index_select(0, self.questions)  # [n, Q, H]

    @cached_property
    def query(self) -> Tensor:
        """The string argument as a vector: [n, H]."""
        return (self.argument[:, None] @ self.words).squeeze(1)

    def add_loss(self, name: str, losses: Tensor) -> None:
        self.scene.losses.setdefault(name, []).append((self.questions, losses))

    def note(self, name: str, values: Tensor) -> None:
        """Keep a row for each call in the trace. Notes of one name are numbered from 0."""
        self.notes[name, sum(name == other for other, _ in self.notes)] = values
