"""The preset `paper-small`, for counts, longests and shortests. Its `find` is free to cheat."""

from dataclasses import replace

from model.nmn.exact.attention import Distribution, Members
from model.nmn.exact.symbolic import count_by_ratio
from model.nmn.modules import Modules
from model.nmn.modules.alignment import Aligner
from model.nmn.modules.numbers import implicit_chooser
from model.nmn.modules.project import LocalProjection
from model.nmn.modules.ranks import extreme_member
from model.nmn.modules.readouts import Counter, OddsTagger, PeakTagger, Several
from model.objectives.terms import AnswerTerm, ArgumentTerm, Term, overflow_term
from model.paper.modules import extreme_draw
from model.paper.periods import PeriodGate
from model.paper.small import NumberFind, OwnNumber, ShapeCounter, count_from_one
from model.parts.quick import Quick


class PaperSmall(Quick):
    whole_question = True
    clip = 1.0

    def modules(self, width: int, hinted: bool) -> Modules:
        settings = self.settings
        counts = settings.count_spread, settings.largest_count
        sets = settings.readout == "direct"  # a remedy for the cheat that needs no pairs
        return Modules(
            attention=Members if sets else Distribution,
            find=[NumberFind(width, 64, self.whole_question)],
            aligner=Aligner(width, settings.score_scale, [OwnNumber]),
            filter=PeriodGate(),
            project=LocalProjection(width, 16, hinted),
            extreme=extreme_member if sets else extreme_draw,
            implicit=implicit_chooser(width),
            several=Several(width) if settings.whole_spans else None,
            counter=Counter(count_by_ratio, *counts)
            if sets
            else ShapeCounter(count_from_one, *counts),
            tagger=OddsTagger() if sets else PeakTagger(),
            distinct_operands=settings.distinct_operands,
            option_answers=True,
        )

    def terms(self) -> dict[str, Term]:
        return {
            "program": self.program_term(weight=1.0),
            "answer": AnswerTerm(options=True, damped=self.settings.damp_answers),
            "argument": ArgumentTerm(1.0, self.settings.partner_programs, spread=True),
            "overflow": overflow_term,
            "paired": replace(self.paired_term(), per_wordpiece=False),  # its ties weigh fully
        }


class ArgumentOnly(PaperSmall):
    """Another remedy: `find` never sees the word "longest"."""

    whole_question = False
