"""The preset `best`, which `starter` is a run of: `quick`'s steps, built on the reader.

The reader is its encoder too, with low-rank adapters, and sees question and passage together.
"""

from model.nmn.execution.queries import Asking
from model.nmn.modules import Modules
from model.nmn.modules.find import Doubt
from model.nmn.parsing.grammar import Grammar
from model.nmn.parsing.parser import Parser
from model.objectives.terms import Term, doubt_term
from model.parts.quick import Quick


class Best(Quick):
    width = 384
    asking = Asking(
        lookup_characters=1800,
        operand_characters=900,
        lookup_tokens=40,
        in_context=True,
        keeps_spans=True,
    )

    def parser(self, grammar: Grammar, width: int) -> Parser:
        size = self.settings.parser_size
        return Parser(grammar, width, size, sides=True, dropout=0.0, max_actions=32, rivals=2)

    def modules(self, width: int, hinted: bool) -> Modules:
        modules = super().modules(width, hinted)
        modules.doubt = Doubt(width)
        return modules

    def terms(self) -> dict[str, Term]:
        return super().terms() | {"doubt": doubt_term}
