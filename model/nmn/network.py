"""The whole network: encoder, parser and modules."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from model.base import BaseNetwork, Prediction
from model.core.language import MODULES, WITH_ARGUMENT, Node, Type
from model.encoding.features import Pieces
from model.encoding.packing import Item
from model.nmn.execution.answers import SPAN_SLACK, attended_words, best_spans, best_value
from model.nmn.execution.executor import Step, compile_program, execute
from model.nmn.execution.inspection import Execution, attend_as_typed, step_outputs
from model.nmn.execution.options import winning_option
from model.nmn.execution.trace import Trace
from model.nmn.modules.calls import Scene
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
        super().__init__(settings, saved_encoder)
        self.grammar = Grammar(modules)
        self.parser = Parser(self.grammar, self.encoder.width, settings)
        self.neural_modules = Modules(self.encoder.width, settings, self.grammar.modules)

    def encode(self, items: Sequence[Item]) -> Scene:
        batch = self.pack(items, self.device)
        return Scene(batch, self.encoder(batch))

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
        trace = execute(self.neural_modules, scene, steps, attention, roots)
        attention = attention.cpu()
        arguments = [attention[at, [s.emitted_at for s in own]] for at, own in enumerate(steps)]
        predictions = [
            self._prediction(trace, at, steps[at], arguments[at], item)
            for at, item in enumerate(items)
        ]
        return _Ran(predictions, trace, arguments)

    def _prediction(
        self, trace: Trace, at: int, steps: list[Step], arguments: Tensor, item: Item
    ) -> Prediction:
        if not steps:
            return Prediction(("",), None)
        program = _with_arguments(steps, arguments, item.question)
        option = winning_option(trace, at, steps) if self.settings.option_answers else None
        if option is not None:
            return Prediction((list(program.post_order())[option].argument,), program)
        output = trace.gather([(at, len(steps) - 1)])
        return Prediction(self._answer(output, program.type, item.passage), program)

    def _answer(self, output: Any, root: Type, passage: Pieces) -> tuple[str, ...]:
        if root is Type.SPANS:
            return best_spans(output[0], passage, SPAN_SLACK if self.settings.local_size else 0.0)
        zero = self.settings.zero_years if root is Type.YEARS else root is not Type.COMPOSED
        return (best_value(output.log_p[0], output.codes[0], root, zero),)


def _with_arguments(steps: list[Step], arguments: Tensor, question: Pieces) -> Node:
    nodes: list[Node] = []
    for (module, inputs, _), attention in zip(steps, arguments, strict=True):
        shown = attended_words(attention, question) if module in WITH_ARGUMENT else ""
        nodes.append(Node(module, tuple(nodes[at] for at in inputs), shown))
    return nodes[-1]
