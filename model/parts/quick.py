"""The preset `quick`. Small networks read the passage around each wordpiece, and pass on sets."""

from model.networks import Parts
from model.nmn.exact.attention import Members
from model.nmn.exact.symbolic import count_by_ratio
from model.nmn.modules import Modules
from model.nmn.modules.alignment import Aligner, DistancePrior, OrderPrior
from model.nmn.modules.find import FewMembers, HintScorer, SharedWords, Similarity
from model.nmn.modules.local import LocalFilter, LocalFind
from model.nmn.modules.numbers import implicit_chooser
from model.nmn.modules.project import LocalProjection
from model.nmn.modules.ranks import extreme_member
from model.nmn.modules.readouts import Counter, OddsTagger, Several
from model.nmn.parsing.grammar import Grammar
from model.nmn.parsing.parser import Parser
from model.objectives.terms import AnswerTerm, ArgumentTerm, MemberTerm, Term, overflow_term
from model.paper.modules import extreme_draw

LOCAL_SIZE = 48


class Quick(Parts):
    def parser(self, grammar: Grammar, width: int) -> Parser:
        size = self.settings.parser_size
        return Parser(grammar, width, size, sides=True, dropout=0.0, max_actions=32)

    def modules(self, width: int, hinted: bool) -> Modules:
        settings = self.settings
        return Modules(
            attention=Members,
            find=[
                Similarity(width, settings.score_scale),
                SharedWords() if settings.word_overlap else None,
                LocalFind(width, LOCAL_SIZE, hinted),
                FewMembers(),
                HintScorer(width) if hinted else None,
            ],
            aligner=Aligner(width, settings.score_scale, [DistancePrior, OrderPrior]),
            filter=LocalFilter(width, LOCAL_SIZE),
            project=LocalProjection(width, LOCAL_SIZE, hinted),
            extreme=extreme_member if settings.read_members else extreme_draw,
            implicit=implicit_chooser(width),
            counter=Counter(count_by_ratio, settings.count_spread, settings.largest_count),
            tagger=OddsTagger(),
            several=Several(width) if settings.whole_spans else None,
            distinct_operands=settings.distinct_operands,
            option_answers=True,
        )

    def terms(self) -> dict[str, Term]:
        return {
            "program": self.program_term(weight=3.0),
            "answer": AnswerTerm(options=True, damped=self.settings.damp_answers),
            "argument": ArgumentTerm(8.0, self.settings.partner_programs, spread=True),
            "member": MemberTerm(3.0),
            "overflow": overflow_term,
            "paired": self.paired_term(),
        }
