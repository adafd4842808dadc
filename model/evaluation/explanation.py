"""An answer with its steps, as plain values, and how a terminal shows it."""

from dataclasses import dataclass, field

from model.core.errors import InputError
from model.core.input.drop import BadRecord, required_text
from model.core.input.sizes import check_passage, check_question
from model.core.language import Node, ProgramError, Type, parse
from model.core.output.pages import render
from model.core.output.terminal import printable

_PRINTED = 4  # entries of a ranking
_LONGEST = 80  # characters printed of a span, which vague attention makes the whole passage
_NOTABLE = 0.05  # the least mass outside a ranking that is listed with it


@dataclass(frozen=True)
class Shade:
    """A word, by its characters, and its weight from 0 to 1."""

    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class Ranked:
    """A span, number or date, and its probability."""

    text: str
    probability: float
    before: str = ""  # the words around a span, which tell its repeats apart
    after: str = ""

    def __str__(self) -> str:
        text = self.text if len(self.text) <= _LONGEST else f"{self.text[:_LONGEST]} ..."
        return f"{self.before}[{text}]{self.after}" if self.before or self.after else text


@dataclass(frozen=True)
class ExplainedStep:
    module: str
    argument: str
    type: str
    inputs: tuple[int, ...]  # earlier steps
    top: tuple[Ranked, ...]  # its output, likeliest first
    read: tuple[tuple[Ranked, ...], ...]  # each number or date that it read from the passage
    wins: tuple[float, ...]  # for a comparison, the chance that each input wins
    question: tuple[Shade, ...]
    passage: tuple[Shade, ...]
    ruled_out: float = 0.0  # the chance of no value, as of a negative time or a tie

    @property
    def call(self) -> str:
        return f"{self.module}[{self.argument}]" if self.argument else self.module

    def outputs(self, most: int | None = None) -> tuple[Ranked, ...]:
        """The first of `top`, and where the rest went. Each span has a chance of its own."""
        if self.type == Type.SPANS or not self.top:
            return self.top[:most]
        others = "all other words" if self.type == Type.ATTENTION else "all other values"
        return _with_rest(self.top[:most], others, self.ruled_out)

    def readings(self, most: int | None = None) -> list[tuple[Ranked, ...]]:
        return [_with_rest(read[:most], "another value or none") for read in self.read if read]

    @property
    def likeliest(self) -> str:
        return _in_a_row(self.outputs()) or "no result"

    @property
    def workings(self) -> list[str]:
        """What it read and, for a comparison, which input it picks."""
        lines = [f"reads {_in_a_row(values)}" for values in self.readings(_PRINTED)]
        sides = [f"#{at + 1} ({p:.0%})" for at, p in zip(self.inputs, self.wins, strict=False)]
        return [*lines, f"picks {', '.join(sides)}"] if sides else lines


@dataclass(frozen=True)
class Explanation:
    passage: str
    question: str
    answer: tuple[str, ...]
    program: str | None  # None where the parser did not finish, or the model has no programs
    steps: tuple[ExplainedStep, ...] = field(default=(), repr=False)  # in post-order
    notes: tuple[str, ...] = ()
    reason: str = ""  # why there is no answer; the notes say it too
    confidence: float | None = None  # the F1 to expect, from 0 to 1, if the run has fitted that

    def heading(self, at: int) -> str:
        """A step with its number, its inputs' numbers and its output's type."""
        step = self.steps[at]
        inputs = ", ".join(f"#{earlier + 1}" for earlier in step.inputs)
        return f"#{at + 1} {step.call}{inputs and f'({inputs})'} -> {step.type}"

    def subprogram(self, at: int) -> Node:
        """A step with all that it builds on."""
        step = self.steps[at]
        return Node(step.module, tuple(map(self.subprogram, step.inputs)), step.argument)

    def _repr_html_(self) -> str:
        return render(__package__, "notebook.html", shown=self)

    def __str__(self) -> str:
        lines = [
            f"Answer:  {'; '.join(self.answer) or '(none)'}",
            f"Program: {self.program or '(none)'}",
            *([] if self.confidence is None else [f"Confidence: {self.confidence:.2f}"]),
        ]
        for index, step in enumerate(self.steps):
            lines += ["", self.heading(index), *(f"   {line}" for line in step.workings)]
            lines += [f"   {one.probability:4.0%}  {one}" for one in step.outputs(_PRINTED)]
        return "\n".join(map(printable, [*lines, *([""] if self.notes else []), *self.notes]))


def check_request(passage: str, question: str, program: str | None) -> Node | None:
    """Refuse bad input before a model is loaded. Returns the parsed program."""
    texts = {"passage": passage, "question": question}
    for name, check in (("passage", check_passage), ("question", check_question)):
        try:
            check(name, required_text(texts, name))
        except BadRecord:
            raise InputError(f"{name}: is empty, or is not UTF-8 text") from None
    try:
        # A DataFrame's empty cell is NaN.
        return parse(program) if isinstance(program, str) and program.strip() else None
    except ProgramError as error:
        raise ProgramError(f"program: {error}") from None


def _with_rest(listed: tuple[Ranked, ...], name: str, ruled_out: float = 0.0) -> tuple[Ranked, ...]:
    rest = 1 - ruled_out - sum(one.probability for one in listed)
    unlisted = Ranked(name, rest), Ranked("no possible value", ruled_out)
    return *listed, *(one for one in unlisted if one.probability >= _NOTABLE)


def _in_a_row(values: tuple[Ranked, ...]) -> str:
    return ", ".join(f"{one.text} ({one.probability:.0%})" for one in values)
