"""The whole network: encoder, parser and modules."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from model.base import BaseNetwork, Prediction
from model.core.language import WITH_ARGUMENT, Node, Type
from model.encoding.codes import code_date, number_text
from model.encoding.encoder import Encoded, Encoder
from model.encoding.features import Pieces, TextRules
from model.encoding.frozen import FrozenStates
from model.encoding.hints import hint_features
from model.encoding.packing import Item
from model.nmn.execution.answers import attended_words, best_spans, best_value, peak_spans
from model.nmn.execution.executor import Step, compile_program, execute
from model.nmn.execution.inspection import attend_as_typed, step_outputs
from model.nmn.execution.options import winning_option
from model.nmn.execution.queries import queries
from model.nmn.execution.trace import Trace
from model.nmn.modules import Modules
from model.nmn.modules.calls import SEVERAL, Scene
from model.nmn.parsing.parser import Parser
from model.settings import Settings

# Unsure steps often land on equal values, so a difference of 0 needs this share of the chances.
SURE_ZERO = 0.5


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
        scene = replace(self.encode(items), inspected=inspected)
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
        refusals, predictions = scene.refusals | _lacking(scene, items), []
        for at, (item, program) in enumerate(zip(items, programs, strict=True)):
            signed = self.signed_differences or (typed and bool(given[at]))
            if not program or at in refusals:
                reason = refusals.get(at, "the parser wrote no whole program")
                prediction = Prediction(item, program=program, reason=reason)
            else:
                prediction = self._answer(trace, at, steps[at], program, item, signed)
            if program and inspected:
                outputs = step_outputs(trace, at, item, program, arguments[at])
                prediction = replace(prediction, steps=outputs)
            predictions.append(prediction)
        return predictions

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

    def _answer(
        self, trace: Trace, at: int, steps: list[Step], program: Node, item: Item, signed: bool
    ) -> Prediction:
        modules, passage = self.neural_modules, item.passage
        option = winning_option(trace, at, steps) if modules.option_answers else None
        if option is not None:
            argument = list(program.post_order())[option].argument
            return Prediction(item, (argument,), program, option=option)
        root, several = (at, len(steps) - 1), trace.notes[SEVERAL, 0]
        output = trace.gather([root])
        if program.type is Type.SPANS:
            found = (
                peak_spans(output[0], passage, bool(several.read([root]) > 0))
                if root in several
                else best_spans(output[0], passage, modules.tagger.slack)
            )
            if found:
                return Prediction(item, tuple(found), program, spans=tuple(found.values()))
            return Prediction(item, program=program, reason="the passage has no words")
        code = best_value(output.log_p[0], output.codes[0], self._zero_needs(program.type))
        if code is None:
            reason = "the passage's numbers and dates allow no result"
            return Prediction(item, program=program, reason=reason)
        # Where no answer is negative, nothing tells the parser which operand comes first.
        code = abs(code) if program.module == "num-diff" and not signed else code
        text = (
            str(code_date(code)) if program.type is Type.DATE else number_text(code, passage.unit)
        )
        return Prediction(item, (text,), program)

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
