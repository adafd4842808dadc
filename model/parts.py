"""What each preset's network is made of. A setting that appears here picks or tunes a part."""

from dataclasses import replace
from typing import Any

from model.encoding.features import TextRules
from model.networks import Parts
from model.nmn.exact.attention import Distribution, Members
from model.nmn.exact.symbolic import count_by_ratio
from model.nmn.modules import Modules
from model.nmn.modules.alignment import Aligner, DistancePrior, OrderPrior
from model.nmn.modules.find import FewMembers, HintScorer, SharedWords, Similarity
from model.nmn.modules.local import LocalFilter, LocalFind
from model.nmn.modules.numbers import implicit_chooser
from model.nmn.modules.project import LocalProjection
from model.nmn.modules.ranks import extreme_member
from model.nmn.modules.readouts import Counter, OddsTagger, PeakTagger, Several, Tagger
from model.nmn.parsing.grammar import Grammar
from model.nmn.parsing.parser import Parser
from model.objectives.agreement import load_agreement
from model.objectives.terms import (
    AnswerTerm,
    ArgumentTerm,
    MemberTerm,
    PairedTerm,
    ProgramTerm,
    Term,
    overflow_term,
)
from model.paper.attention import UNCONVERTED
from model.paper.modules import AlignedProjection, SentenceGate, extreme_draw
from model.paper.periods import PeriodGate
from model.paper.readouts import GruCounter, GruTagger, count_by_floored_bell
from model.paper.small import NumberFind, OwnNumber, ShapeCounter, count_from_one
from model.paper.window import WindowedAligner, WindowTerm
from model.settings import Settings


class Quick(Parts):
    """Of `quick` and `best`."""

    def parser(self, grammar: Grammar, width: int) -> Parser:
        size = self.settings.parser_size
        return Parser(grammar, width, size, sides=True, dropout=0.0, max_actions=32)

    def modules(self, width: int, hinted: bool) -> Modules:
        settings, size = self.settings, 48  # the local networks' width
        return Modules(
            find=[
                Similarity(width, settings.score_scale),
                SharedWords() if settings.word_overlap else None,
                LocalFind(width, size, hinted),
                FewMembers() if settings.readout == "direct" else None,
                HintScorer(width) if hinted else None,
            ],
            aligner=Aligner(width, settings.score_scale, [DistancePrior, OrderPrior]),
            filter=LocalFilter(width, size),
            project=LocalProjection(width, size, hinted),
            implicit=implicit_chooser(width),
            several=Several(width) if settings.whole_spans else None,
            option_answers=True,
            **readout(settings, OddsTagger),
        )

    def terms(self) -> dict[str, Term]:
        return {
            "program": program_term(self.settings, weight=3.0),
            "answer": AnswerTerm(options=True, damped=self.settings.damp_answers),
            "argument": ArgumentTerm(8.0, self.settings.partner_programs, spread=True),
            "member": MemberTerm(3.0),
            "overflow": overflow_term,
            "paired": paired_term(self.settings),
        }


class Plain(Quick):
    """The demo's. It has no local networks, so it needs joint encoding."""

    def modules(self, width: int, hinted: bool) -> Modules:
        settings = self.settings
        return Modules(
            find=[
                Similarity(width, settings.score_scale),
                SharedWords() if settings.word_overlap else None,
                FewMembers() if settings.readout == "direct" else None,
                HintScorer(width) if hinted else None,
            ],
            aligner=Aligner(width, settings.score_scale, [DistancePrior]),
            filter=SentenceGate(width),
            project=AlignedProjection(DistancePrior(width, "pieces")),
            implicit=implicit_chooser(width),
            several=Several(width) if settings.whole_spans else None,
            option_answers=True,
            **readout(settings, PeakTagger),
        )


class Paper(Parts):
    """The published network. docs/method.md lists our departures."""

    text = TextRules(whole_passages=False)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.bare_rules = () if settings.whole_arguments else ("year_difference",)

    def parser(self, grammar: Grammar, width: int) -> Parser:
        size = self.settings.parser_size
        return Parser(grammar, width, size, sides=False, dropout=0.2, max_actions=14)

    def modules(self, width: int, hinted: bool) -> Modules:
        settings = self.settings
        return Modules(
            find=[
                Similarity(width, settings.score_scale),
                SharedWords() if settings.word_overlap else None,
                FewMembers() if settings.readout == "direct" else None,
                HintScorer(width) if hinted else None,
            ],
            aligner=WindowedAligner(width, settings.score_scale),
            filter=SentenceGate(width),
            project=AlignedProjection(windowed=True),
            implicit=implicit_chooser(width),
            several=Several(width) if settings.whole_spans else None,
            option_answers=False,
            delicate=True,  # at a rate that suits the parser, its unscaled scores saturate
            **readout(settings, PeakTagger),
        )

    def terms(self) -> dict[str, Term]:
        settings = self.settings
        return {
            "program": program_term(settings, weight=2.0),
            "answer": AnswerTerm(options=False, damped=settings.damp_answers),
            "argument": ArgumentTerm(1.0, settings.partner_programs, settings.whole_arguments),
            "window": WindowTerm(1.0),
            "overflow": overflow_term,
            "paired": replace(paired_term(settings), per_question=False),
        }


class PaperSmall(Quick):
    """For counts, longests and shortests. Its `find` is free to cheat, and its ties weigh fully."""

    whole_question = True
    clip = 1.0

    def modules(self, width: int, hinted: bool) -> Modules:
        return Modules(
            find=[NumberFind(width, 64, self.whole_question)],
            aligner=Aligner(width, self.settings.score_scale, [OwnNumber]),
            filter=PeriodGate(),
            project=LocalProjection(width, 16, hinted),
            implicit=implicit_chooser(width),
            several=Several(width) if self.settings.whole_spans else None,
            option_answers=True,
            **readout(self.settings, OddsTagger),
        )

    def terms(self) -> dict[str, Term]:
        return {
            "program": program_term(self.settings, weight=1.0),
            "answer": AnswerTerm(options=True, damped=self.settings.damp_answers),
            "argument": ArgumentTerm(1.0, self.settings.partner_programs, spread=True),
            "overflow": overflow_term,
            "paired": replace(paired_term(self.settings), per_wordpiece=False),
        }


class ArgumentOnly(PaperSmall):
    """A remedy for the cheat that needs no pairs: `find` never sees the word "longest"."""

    whole_question = False


def parts_of(settings: Settings) -> Parts:
    lists: dict[str, type[Parts]] = {
        "quick": Quick,
        "plain": Plain,
        "paper": Paper,
        "paper-small": PaperSmall,
        "argument-only": ArgumentOnly,
    }
    return lists[settings.parts](settings)


def readout(settings: Settings, tagger: type[Tagger]) -> dict[str, Any]:
    """The type of attention, with the parts that read it. `tagger` is the one for sets."""
    spread, largest = settings.count_spread, settings.largest_count
    parts: dict[str, Any]
    if settings.readout == "direct":
        parts = {
            "attention": Members,
            "extreme": extreme_member if settings.read_members else extreme_draw,
            "counter": Counter(count_by_ratio, spread, largest),
            "tagger": tagger(),
        }
    elif settings.readout == "shape":
        parts = {
            "attention": Distribution,
            "extreme": extreme_draw,
            "counter": ShapeCounter(count_from_one, spread, largest),
            "tagger": PeakTagger(),
        }
    else:
        parts = {
            "attention": Distribution,
            "extreme": extreme_draw,
            "counter": GruCounter(
                count_by_floored_bell, spread, largest, settings.count_pretraining_steps
            ),
            "tagger": GruTagger(settings.span_pretraining_epochs),
        }
    if not settings.convert_attention:
        parts["attention"] = UNCONVERTED[parts["attention"]]
    return parts | {"distinct_operands": settings.distinct_operands}


def program_term(settings: Settings, weight: float) -> ProgramTerm:
    """`supervise_partners` already counts their programs, in full."""
    return ProgramTerm(weight, settings.partner_programs and not settings.supervise_partners)


def paired_term(settings: Settings) -> PairedTerm:
    sizes = settings.read_members and settings.readout == "direct"
    agreement = load_agreement(settings.agreement)
    return PairedTerm(settings.pair_weight, agreement, sizes, settings.damp_ties)
