"""What a module is given when it runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from torch import Tensor
from torch.nn.functional import pad

from model.core.pretrained.reader import Guess
from model.encoding.encoder import Encoded
from model.encoding.features import PassagePieces
from model.encoding.hints import HINTS, hint_features
from model.encoding.packing import Batch
from model.nmn.exact.symbolic import Outcomes
from model.tensors import padded

Key = tuple[int, int]  # a question of the batch, and a node of its program in post-order

# What a module may note beside its output.
WINNER = "winner"  # [n, 2] the log chance that each input of a comparison wins
SEVERAL = "several"  # [n, 1] the logit of the answer being more than one span
DOUBT = "doubt"  # [n, 1] the logit of the passage lacking what a `find` looks for
READ = "read"  # [n, K] when answering, for each reading, the log mass on each number
PAIRED = "paired"  # [n, 2] when answering, the widths of two inputs whose outcomes were paired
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
    training: bool = False
    answering: bool = False  # whether its results will be answers
    bf16: bool = False  # whether the local networks compute as the encoder does
    guesses: dict[Key, list[Guess]] = field(default_factory=dict)  # of steps that asked the reader
    needs: list[tuple[str, Sequence[Key]]] = field(default_factory=list)  # as `Calls.need` notes
    refusals: dict[int, str] = field(default_factory=dict)  # by question, as `Calls.refuse` notes


@dataclass
class Calls:
    """The calls of one module."""

    scene: Scene
    questions: Tensor  # [n]
    argument: Tensor  # [n, Q] the parser's attention at the step that emitted the call
    notes: dict[tuple[str, int], Tensor] = field(default_factory=dict)
    keys: Sequence[Key] = ()  # [n] where the executor made the calls
    sources: Sequence[tuple[str, ...]] = ()  # [n] the modules that gave each call's inputs

    @cached_property
    def askers(self) -> list[int]:
        """`questions` as plain numbers, without waiting for the device."""
        return [at for at, _ in self.keys] or self.questions.tolist()

    @cached_property
    def lengths(self) -> list[int]:
        return [self.scene.batch.lengths[at] for at in self.askers]

    @cached_property
    def most_sentences(self) -> int:
        return max(self.scene.batch.sentence_counts[at] for at in self.askers)

    @cached_property
    def wordpieces(self) -> int:
        """Of all the calls' passages together."""
        return sum(self.lengths)

    @cached_property
    def hints(self) -> Tensor:
        """Where the reader points [n, T, HINTS]; zero for a call that did not consult it."""
        hints = self.argument.new_zeros(*self.mask.shape, HINTS)
        for row, key in enumerate(self.keys):
            if guesses := self.scene.guesses.get(key):
                passage = self.scene.batch.passages[key[0]]
                hints[row, : len(passage)] = hint_features(guesses, passage)
        return hints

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

    def per_wordpiece(self, read: Callable[[PassagePieces], list[int]]) -> Tensor:
        """What `read` finds in each call's passage: [n, T], with -1 at padding."""
        rows = [read(self.scene.batch.passages[at]) for at in self.askers]
        found = padded(rows, self.mask.device, fill=-1)
        return pad(found, (0, self.mask.shape[1] - found.shape[1]), value=-1)

    def add_loss(self, name: str, losses: Tensor) -> None:
        self.scene.losses.setdefault(name, []).append((self.questions, losses))

    def need(self, mentions: str) -> None:
        """Without "numbers", "dates" or "question_numbers", these programs give no answer."""
        self.scene.needs.append((mentions, self.keys))

    def refuse(self, where: Tensor, reason: str) -> None:
        """The programs of some calls [n] give no answer. Ask only outside training: it waits."""
        for asker, refused in zip(self.askers, where.tolist(), strict=True):
            if refused:
                self.scene.refusals.setdefault(asker, reason)

    def coded(self, whole: Outcomes) -> Outcomes:
        """From outcomes that are whole numbers to their codes, in each passage's unit."""
        return Outcomes(whole.log_p, whole.codes * self.scene.batch.units[self.rows, None])

    def note(self, name: str, values: Tensor) -> None:
        """Keep a row for each call in the trace. Notes of one name are numbered from 0."""
        self.notes[name, sum(name == other for other, _ in self.notes)] = values
