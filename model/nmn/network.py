"""The whole network: encoder, parser and modules."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import torch
from torch import Tensor, nn

from model.base import BaseNetwork, Prediction
from model.core.language import WITH_ARGUMENT, Node, Type
from model.core.mentions import Quantity
from model.encoding.codes import code_date
from model.encoding.encoder import Encoded, Encoder
from model.encoding.features import Pieces, TextRules
from model.encoding.frozen import FrozenStates
from model.encoding.hints import hint_features
from model.encoding.packing import Item
from model.nmn.execution import amounts
from model.nmn.execution.answers import (
    attended_words,
    best_spans,
    best_value,
    peak_spans,
    with_scales,
)
from model.nmn.execution.executor import Step, compile_program, execute
from model.nmn.execution.inspection import attend_as_typed, step_outputs
from model.nmn.execution.operands import Execution, likeliest
from model.nmn.execution.options import winning_option
from model.nmn.execution.queries import queries
from model.nmn.execution.revision import revised
from model.nmn.modules import Modules
from model.nmn.modules.calls import SEVERAL, Scene
from model.nmn.parsing.parser import Parser
from model.settings import Settings

# Unsure steps often land on equal values, so a difference of 0 needs this share of the chances.
SURE_ZERO = 0.5


class _Attempt(NamedTuple):
    prediction: Prediction
    groups: list[list[Quantity]]  # what each step compared, and last what the root computed with


class Network(BaseNetwork):
    def __init__(
        self,
        settings: Settings,
        encoder: Encoder,
        rules: TextRules,
        parser: Parser,
        modules: Modules,
    ) -> None:
        super().__init__(settings, encoder, rules)
        self.grammar, self.vocabulary = parser.grammar, parser.grammar.modules
        self.parser, self.neural_modules = parser, modules
        modules.add_own(self.vocabulary, encoder.width)
        self.frozen: list[FrozenStates] = []

    def delicate_parts(self) -> list[nn.Module]:
        return [self.encoder, *self.neural_modules.delicate]

    def expect(self, items: Iterable[Item]) -> None:
        """Run the frozen layers on these now, and not again. A GPU is faster than their file."""
        if self.encoder.repeats_itself and self.device.type == "cpu":
            self.frozen.insert(0, FrozenStates(self.encoder, self.pack, items))

    def encode(self, items: Sequence[Item]) -> Scene:
        batch = self.pack(items, self.device)
        dtype = self.encoder.arithmetic(self.device)
        kept = (states.of(items, batch) for states in self.frozen if states.dtype == dtype)
        encoded = self.encoder(batch, next((each for each in kept if each is not None), None))
        if self.training and (rate := self.settings.state_dropout):
            encoded = Encoded(*(nn.functional.dropout(states, rate) for states in encoded))
        return Scene(batch, encoded, training=self.training, bf16=dtype == torch.bfloat16)

    def consult(self, scene: Scene, items: Sequence[Item], programs: Sequence[Node | None]) -> None:
        """Put the reader's hints for these programs' steps in the scene."""
        if not (hinter := self.encoder.hinter):
            return
        operands = self.settings.reader_steps == "all"
        arithmetic = self.device, self.encoder.precision
        for at, ((passage, question), program) in enumerate(zip(items, programs, strict=True)):
            asked = queries(program, question.text, operands) if program else {}
            for node, (text, characters) in asked.items():
                guesses = hinter.guesses(text, passage.text, characters, *arithmetic)
                scene.hints[at, node] = hint_features(guesses, passage)

    @torch.inference_mode()
    def predict(
        self,
        items: Sequence[Item],
        given: Sequence[Node | None] = (),
        inspected: bool = False,
        typed: bool = False,
        hinted: bool = True,
    ) -> list[Prediction]:
        def settled(attempt: _Attempt, program: Node | None) -> Prediction:
            """What a first run read may call for another program, or for other units."""
            item, ours, as_typed = attempt.prediction.item, attempt.prediction.program, typed
            if ours and not program and self.neural_modules.distinct_operands:
                program, as_typed = revised(ours, item, attempt.groups[-1]), False
                program = None if program and self.lacking(program) else program
                if program:
                    [attempt] = self._attempts([item], [program], inspected, as_typed, hinted)
            if restated := amounts.restated(item, attempt.groups):
                [attempt] = self._attempts([restated], [program], inspected, as_typed, hinted)
            return attempt.prediction

        attempts = self._attempts(items, given, inspected, typed, hinted)
        return list(map(settled, attempts, given or repeat(None)))

    def _attempts(
        self,
        items: Sequence[Item],
        given: Sequence[Node | None],
        inspected: bool,
        typed: bool,
        hinted: bool,
    ) -> list[_Attempt]:
        scene = replace(self.encode(items), inspected=inspected, answering=True)
        steps, attention = self._parse(scene, items, given, typed)
        on_cpu = attention.cpu()
        arguments = [on_cpu[at, [s.emitted_at for s in own]] for at, own in enumerate(steps)]
        programs = [
            _with_arguments(own, arguments[at], items[at].question) if own else None
            for at, own in enumerate(steps)
        ]
        if hinted:
            self.consult(scene, items, programs)
        roots = [(at, len(own) - 1) for at, own in enumerate(steps) if own]
        trace = execute(self.neural_modules, scene, steps, attention, roots)
        refusals, attempts = scene.refusals | _lacking(scene, items), []
        for at, (item, program) in enumerate(zip(items, programs, strict=True)):
            if not program or at in refusals:
                reason = refusals.get(at, "the parser wrote no whole program")
                prediction = Prediction(item, program=program, reason=reason)
                groups: list[list[Quantity]] = [[]]
            else:
                run = Execution(trace, at, steps[at], item)
                prediction, groups = self._answer(run, program, typed and bool(given[at]))
            if program and inspected:
                outputs = step_outputs(trace, at, item, program, arguments[at])
                prediction = replace(prediction, steps=outputs)
            attempts.append(_Attempt(prediction, groups))
        return attempts

    def _parse(
        self, scene: Scene, items: Sequence[Item], given: Sequence[Node | None], typed: bool
    ) -> tuple[list[list[Step]], Tensor]:
        """Each question's steps, and the parser's log attention [N, S, Q]."""
        mask = scene.batch.question_mask
        decoded, attention = self.parser.decode(scene.encoded, mask)
        programs = [self.grammar.build(actions) if actions else None for actions in decoded]
        if any(given):
            programs = [gold or ours for gold, ours in zip(given, programs, strict=True)]
            actions = [self.grammar.derive(p).actions if p else [0] for p in programs]
            _, attention = self.parser(scene.encoded, mask, actions)
        steps = [compile_program(p, self.grammar.derive(p)) if p else [] for p in programs]
        for at, program in enumerate(given if typed else ()):
            if program:
                attend_as_typed(attention[at], program, steps[at], items[at])
        return steps, attention

    def _answer(self, run: Execution, program: Node, as_typed: bool) -> _Attempt:
        blank, operands = Prediction(run.item, program=program), []
        if program.type is Type.SPANS:
            answer = self._spans(run, program)
        else:
            output = run.output(run.root)
            code = best_value(output.log_p[0], output.codes[0], self._zero_needs(program.type))
            if code is not None:
                operands = run.operands(run.root, likeliest(output, code))
                code = code if as_typed else amounts.signed(run, code)
            if code is None:
                answer = replace(blank, reason="the passage's numbers and dates allow no result")
            elif program.type is Type.DATE:
                answer = replace(blank, answer=(str(code_date(code)),))
            else:
                text, digits = amounts.written(run, code, operands)
                answer = replace(blank, answer=(text,), digits=digits)
        groups = [*run.compared(), operands]
        reason = amounts.objection(run, groups)
        return _Attempt(replace(blank, reason=reason) if reason else answer, groups)

    def _spans(self, run: Execution, program: Node) -> Prediction:
        modules, trace, item = self.neural_modules, run.trace, run.item
        option = winning_option(trace, run.at, run.steps) if modules.option_answers else None
        if option is not None:
            argument = list(program.post_order())[option].argument
            return Prediction(item, (argument,), program, option=option)
        root, several = (run.at, run.root), trace.notes[SEVERAL, 0]
        [logits] = trace.gather([root])
        found = (
            peak_spans(logits, item.passage, bool(several.read([root]) > 0))
            if root in several
            else best_spans(logits, item.passage, modules.tagger.slack)
        )
        if found := with_scales(found.values(), item.passage):
            return Prediction(item, tuple(found), program, spans=tuple(found.values()))
        return Prediction(item, program=program, reason="the passage has no words")

    def _zero_needs(self, root: Type) -> float:
        if root is Type.COMPOSED or (root is Type.YEARS and not self.settings.zero_years):
            # Where one mention can be taken from itself, even a sure 0 says nothing.
            return SURE_ZERO if self.neural_modules.distinct_operands else math.inf
        return 0.0


def _lacking(scene: Scene, items: Sequence[Item]) -> dict[int, str]:
    """The questions whose programs need numbers or dates that are not there."""
    reasons = {}
    for kind, keys in scene.needs:
        for at, _ in keys:
            if kind == "question_numbers" and not items[at].question.values:
                reasons[at] = "the program needs numbers, and the question has none"
            elif kind in items[at].passage.absent:
                reasons[at] = f"the program needs {kind}, and the passage has none"
    return reasons


def _with_arguments(steps: list[Step], arguments: Tensor, question: Pieces) -> Node:
    nodes: list[Node] = []
    for (module, inputs, _), attention in zip(steps, arguments, strict=True):
        shown = attended_words(attention, question) if module in WITH_ARGUMENT else ""
        nodes.append(Node(module, tuple(nodes[at] for at in inputs), shown))
    return nodes[-1]
