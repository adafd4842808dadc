"""The presets `paper` and `paper-cpu`: the published network. docs/method.md lists departures."""

from dataclasses import replace

from model.encoding.features import TextRules
from model.networks import Parts
from model.nmn.modules import Modules
from model.nmn.modules.find import Similarity
from model.nmn.modules.numbers import implicit_chooser
from model.nmn.parsing.grammar import Grammar
from model.nmn.parsing.parser import Parser
from model.objectives.terms import AnswerTerm, ArgumentTerm, Term, overflow_term
from model.paper.modules import AlignedProjection, SentenceGate, Unnormalised, extreme_draw
from model.paper.readouts import GruCounter, GruTagger, count_by_floored_bell
from model.paper.window import WindowedAligner, WindowTerm
from model.settings import Settings


class Paper(Parts):
    text = TextRules(whole_passages=False)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.bare_rules = () if settings.whole_arguments else ("year_difference",)

    def parser(self, grammar: Grammar, width: int) -> Parser:
        size = self.settings.parser_size
        return Parser(grammar, width, size, sides=False, dropout=0.2, max_actions=14)

    def modules(self, width: int, hinted: bool) -> Modules:
        settings = self.settings
        counts = settings.count_spread, settings.largest_count, settings.count_pretraining_steps
        return Modules(
            attention=Unnormalised,
            find=[Similarity(width, settings.score_scale)],
            aligner=WindowedAligner(width, settings.score_scale),
            filter=SentenceGate(width),
            project=AlignedProjection(windowed=True),
            extreme=extreme_draw,
            implicit=implicit_chooser(width),
            counter=GruCounter(count_by_floored_bell, *counts),
            tagger=GruTagger(settings.span_pretraining_epochs),
            distinct_operands=settings.distinct_operands,
            option_answers=False,
            delicate=True,  # at a rate that suits the parser, its unscaled scores saturate
        )

    def terms(self) -> dict[str, Term]:
        settings = self.settings
        return {
            "program": self.program_term(weight=2.0),
            "answer": AnswerTerm(options=False, damped=settings.damp_answers),
            "argument": ArgumentTerm(1.0, settings.partner_programs, settings.whole_arguments),
            "window": WindowTerm(1.0),
            "overflow": overflow_term,
            "paired": replace(self.paired_term(), per_question=False),
        }
