"""Building a network and its objective from a list of parts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

from model.base import BaseNetwork, BaseObjective
from model.core import mentions
from model.encoding.encoder import Encoder
from model.encoding.features import TextRules
from model.mtmsn.network import MTMSN
from model.mtmsn.objective import BaselineObjective
from model.nmn.execution.queries import Asking
from model.nmn.modules import Modules
from model.nmn.modules.registry import IMPLEMENTATIONS, origin_of
from model.nmn.network import Network
from model.nmn.parsing.grammar import Grammar
from model.nmn.parsing.parser import Parser
from model.objectives.agreement import load_agreement
from model.objectives.objective import Objective
from model.objectives.terms import ADDED_TERMS, PairedTerm, ProgramTerm, Term
from model.paper import mentions as basic_mentions
from model.presets import modules_of
from model.settings import Settings


class Parts(ABC):
    """A subclass lists what a network is made of. Only what it lists is built."""

    text = TextRules()
    bare_rules: tuple[str, ...] = ()  # the program rules whose arguments the parser is not taught
    clip = 5.0  # limit on the gradient's norm
    width = 0  # that the encoder's states are narrowed to; 0 leaves them as they are
    asking = Asking()

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def parser(self, grammar: Grammar, width: int) -> Parser: ...

    @abstractmethod
    def modules(self, width: int, hinted: bool) -> Modules:
        """`hinted` says whether there is a reader to consult."""

    @abstractmethod
    def terms(self) -> dict[str, Term]: ...

    def program_term(self, weight: float) -> ProgramTerm:
        """`supervise_partners` already counts their programs, in full."""
        settings = self.settings
        return ProgramTerm(weight, settings.partner_programs and not settings.supervise_partners)

    def paired_term(self) -> PairedTerm:
        settings = self.settings
        sizes = settings.read_members and settings.readout == "direct"
        agreement = load_agreement(settings.agreement)
        return PairedTerm(settings.pair_weight, agreement, sizes, settings.damp_ties)

    def network(self, saved: Path | None = None, names: Iterable[str] = ()) -> BaseNetwork:
        """With these modules, on the pretrained encoder or, without weights, on a `saved` one."""
        settings = self.settings
        reads = basic_mentions if settings.mentions == "basic" else mentions
        text = self.text._replace(mentions=reads)
        if settings.model == "mtmsn":
            return MTMSN(settings, Encoder(settings, saved), text)
        encoder = Encoder(settings, saved, hinted=True, width=self.width)
        parser = self.parser(Grammar(names or modules_of(settings)), encoder.width)
        modules = self.modules(encoder.width, hinted=bool(encoder.hinter))
        return Network(settings, encoder, text, parser, modules, self.asking)

    def objective(self, network: BaseNetwork) -> BaseObjective:
        if isinstance(network, MTMSN):
            return BaselineObjective(network)
        assert isinstance(network, Network)
        return Objective(network, self.terms())


def outside_code() -> dict[str, dict[str, str]]:
    """The modules and the terms that a user's code has registered, and where each is from."""
    return {
        kind: {name: origin for name, code in named.items() if (origin := origin_of(code))}
        for kind, named in (("module", IMPLEMENTATIONS), ("term", ADDED_TERMS))
    }
