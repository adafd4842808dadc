"""The whole network: encoder, parser and modules."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from model.base import BaseNetwork, Prediction
from model.core.language import MODULES, WITH_ARGUMENT, Node, Type
from model.core.pretrained.devices import uses_bf16
from model.encoding.features import Pieces
from model.encoding.frozen import FrozenStates
from model.encoding.hints import hint_features
from model.encoding.packing import Item
from model.nmn.execution.answers import (
    SPAN_SLACK,
    attended_words,
    best_spans,
    best_value,
    peak_spans,
)
from model.nmn.execution.executor import Step, compile_program, execute
from model.nmn.execution.inspection import Execution, attend_as_typed, step_outputs
from model.nmn.execution.options import winning_option
from model.nmn.execution.queries import queries
from model.nmn.execution.trace import Trace
from model.nmn.modules.calls import SEVERAL, Scene
from model.nmn.modules.weights import Modules
from model.nmn.parsing.grammar import Grammar
from model.nmn.parsing.parser import Parser
from model.settings import Settings


class _Ran(NamedTuple):
    predictions: list[Prediction]
    trace: Trace
    arguments: list[Tensor]  # for each question, its nodes' log attention [nodes, Q]


class Network(BaseNetwork):
    def __init__(
        self,
        settings: Settings,
        saved_encoder: Path | None = None,
        modules: Iterable[str] = MODULES,
    ) -> None:
        super().__init__(settings, saved_encoder, hinted=True)
        self.grammar = Grammar(modules)
        self.parser = Parser(self.grammar, self.encoder.width, settings)
        self.neural_modules = Modules(
            self.encoder.width, settings, self.grammar.modules, hinted=bool(self.encoder.hinter)
        )
        self.frozen: FrozenStates | None = None

    def expect(self, items: Iterable[Item]) -> None:
        """Run the frozen layers on these now, and not again. A GPU is faster than their file."""
        if self.encoder.repeats_itself and self.device.type == "cpu":
            self.frozen = FrozenStates(self.encoder, self.pack, items)

    def encode(self, items: Sequence[Item]) -> Scene:
        batch = self.pack(items, self.device)
        encoded = self.encoder(batch, self.frozen.of(items, batch) if self.frozen else None)
        return Scene(batch, encoded, bf16=uses_bf16(self.settings.precision, self.device))

    def consult(self, scene: Scene, items: Sequence[Item], programs: Sequence[Node | None]) -> None:
        """Put the reader's hints for these programs' steps in the scene."""
        if not (hinter := self.encoder.hinter):
            return
        operands = self.settings.reader_steps == "all"
        for at, ((passage, question), program) in enumerate(zip(items, programs, strict=True)):
            asked = queries(program, question.text, operands) if program else {}
            for node, (text, characters) in asked.items():
                guesses = hinter.guesses(text, passage.text, characters, self.device)
                scene.hints[at, node] = hint_features(guesses, passage)

    @torch.inference_mode()
    def predict(
        self, items: Sequence[Item], given: Sequence[Node | None] | None = None
    ) -> list[Prediction]:
        """Answer by the parser's programs, or by the `given` ones where there are any."""
        return self._run(self.encode(items), items, given, typed=False).predictions

    @torch.inference_mode()
    def inspect(
        self, items: Sequence[Item], given: Sequence[Node | None] | None = None, typed: bool = False
    ) -> list[Execution]:
        """`predict`, with every step's output.

        With `typed`, a given program's own arguments say where in the question each step looks.
        """
        scene = replace(self.encode(items), inspected=True)
        predictions, trace, arguments = self._run(scene, items, given, typed)
        return [
            Execution(
                item,
                prediction.answer,
                program,
                step_outputs(trace, at, item, program, arguments[at]) if program else (),
                prediction.reason,
            )
            for at, (item, prediction) in enumerate(zip(items, predictions, strict=True))
            for program in [prediction.program]
        ]

    def _run(
        self, scene: Scene, items: Sequence[Item], given: Sequence[Node | None] | None, typed: bool
    ) -> _Ran:
        mask = scene.batch.question_mask
        decoded, attention = self.parser.decode(scene.encoded, mask)
        programs = [self.grammar.build(actions) if actions else None for actions in decoded]
        if given and any(given):
            programs = [gold or ours for gold, ours in zip(given, programs, strict=True)]
            actions = [self.grammar.derive(p).actions if p else [0] for p in programs]
            _, attention = self.parser(scene.encoded, mask, actions)
        steps = [compile_program(p, self.grammar.derive(p)) if p else [] for p in programs]
        for at, program in enumerate(given or () if typed else ()):
            if program:
                attend_as_typed(attention[at], program, steps[at], items[at])
        roots = [(at, len(program) - 1) for at, program in enumerate(steps) if program]
        on_cpu = attention.cpu()
        arguments = [on_cpu[at, [s.emitted_at for s in own]] for at, own in enumerate(steps)]
        worded = [
            _with_arguments(own, arguments[at], items[at].question) if own else None
            for at, own in enumerate(steps)
        ]
        self.consult(scene, items, worded)
        trace = execute(self.neural_modules, scene, steps, attention, roots)
        lacking = {
            at: why
            for kind, keys in scene.needs
            for at, _ in keys
            if (why := _lacks(items[at], kind))
        }
        predictions = [
            Prediction(("",), program, lacking.get(at, "the parser wrote no whole program"))
            if not program or at in lacking
            else self._prediction(trace, at, steps[at], program, items[at])
            for at, program in enumerate(worded)
        ]
        return _Ran(predictions, trace, arguments)

    def _prediction(
        self, trace: Trace, at: int, steps: list[Step], program: Node, item: Item
    ) -> Prediction:
        option = winning_option(trace, at, steps) if self.settings.option_answers else None
        if option is not None:
            return Prediction((list(program.post_order())[option].argument,), program)
        root, several = (at, len(steps) - 1), trace.notes[SEVERAL, 0]
        output = trace.gather([root])
        if root in several:
            answer = peak_spans(output[0], item.passage, bool(several.read([root]) > 0))
        else:
            answer = self._answer(output, program, item.passage)
        reason = "" if any(answer) else "the passage's numbers and dates allow no result"
        return Prediction(answer, program, reason)

    def _answer(self, output: Any, program: Node, passage: Pieces) -> tuple[str, ...]:
        if (root := program.type) is Type.SPANS:
            return best_spans(output[0], passage, SPAN_SLACK if self.settings.local_size else 0.0)
        zero = self.settings.zero_years if root is Type.YEARS else root is not Type.COMPOSED
        signed = program.module != "num-diff"
        return (best_value(output.log_p[0], output.codes[0], root, zero, signed),)


def _lacks(item: Item, kind: str) -> str:
    text, mentions = ("question", "numbers") if kind == "question_numbers" else ("passage", kind)
    absent = mentions in getattr(item, text).absent
    return f"the program needs {mentions}, and the {text} has none" if absent else ""


def _with_arguments(steps: list[Step], arguments: Tensor, question: Pieces) -> Node:
    nodes: list[Node] = []
    for (module, inputs, _), attention in zip(steps, arguments, strict=True):
        shown = attended_words(attention, question) if module in WITH_ARGUMENT else ""
        nodes.append(Node(module, tuple(nodes[at] for at in inputs), shown))
    return nodes[-1]
