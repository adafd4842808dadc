"""An answer with its steps, as plain values, and how a terminal shows it."""

from dataclasses import dataclass, field

from model.core.errors import InputError
from model.core.input.drop import BadRecord, required_text
from model.core.input.sizes import check_passage, check_question
from model.core.language import Node, ProgramError, parse
from model.core.output.pages import render
from model.core.output.terminal import printable

_PRINTED = 4  # entries of a ranking
_LONGEST = 80  # characters printed of a span, which vague attention makes the whole passage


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

    @property
    def call(self) -> str:
        return f"{self.module}[{self.argument}]" if self.argument else self.module

    @property
    def likeliest(self) -> str:
        return _in_a_row(self.top)

    @property
    def workings(self) -> list[str]:
        """What it read and, for a comparison, which input it picks."""
        lines = [f"reads {_in_a_row(values[:_PRINTED])}" for values in self.read]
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
        ]
        for index, step in enumerate(self.steps):
            lines += ["", self.heading(index), *(f"   {line}" for line in step.workings)]
            lines += [f"   {one.probability:4.0%}  {one}" for one in step.top[:_PRINTED]]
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


def _in_a_row(values: tuple[Ranked, ...]) -> str:
    return ", ".join(f"{one.text} ({one.probability:.0%})" for one in values)
