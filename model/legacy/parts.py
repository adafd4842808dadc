"""The parts that a stored run's settings chose, under the names that its files know."""

import re
from types import SimpleNamespace
from typing import Any

from torch import nn

from model.core.text import stem
from model.encoding.features import TextRules
from model.legacy.readouts import readout
from model.networks import Parts
from model.nmn.exact.symbolic import count_by_ratio
from model.nmn.modules import Modules
from model.nmn.modules.alignment import KINDS, Aligner, DistancePrior, OrderPrior
from model.nmn.modules.find import FewMembers, HintScorer, SharedWords, Similarity
from model.nmn.modules.local import LocalFilter, LocalFind
from model.nmn.modules.numbers import implicit_chooser
from model.nmn.modules.project import LocalProjection
from model.nmn.modules.readouts import OddsTagger, PeakTagger, Several
from model.nmn.parsing.grammar import Grammar
from model.nmn.parsing.parser import Parser
from model.objectives.terms import AnswerTerm, ArgumentTerm, MemberTerm, Term, overflow_term
from model.paper.modules import AlignedProjection, SentenceGate
from model.paper.readouts import TAGGER_DROPOUT, count_by_bell
from model.paper.window import WindowedAligner, WindowTerm
from model.parts import parts_of
from model.settings import Settings


def stored_parts(settings: Settings, legacy: dict[str, Any]) -> Parts:
    if "mixed" not in legacy:
        return StoredParts(settings, legacy)

    class Mixed(type(parts_of(settings))):  # type: ignore[misc]
        """In format 4, any list of parts took any readout, and any of `find`'s scorers."""

        def modules(self, width: int, hinted: bool) -> Modules:
            own = super().modules(width, hinted)
            find = list(own.find.values())
            if "Similarity" in own.find:
                find = [
                    own.find["Similarity"],
                    SharedWords() if settings.word_overlap else None,
                    getattr(own.find, "LocalFind", None),
                    FewMembers() if settings.readout == "direct" else None,
                    HintScorer(width) if hinted else None,
                ]
            local = isinstance(own.project, LocalProjection)
            return Modules(
                find=find,
                aligner=own.aligner,
                filter=own.filter,
                project=own.project,
                implicit=own.implicit,
                several=Several(width) if settings.whole_spans else None,
                option_answers=own.option_answers,
                delicate=bool(own.delicate),
                **readout(settings, OddsTagger if local else PeakTagger),
            )

    return Mixed(settings)


class StoredParts(Parts):
    """Of formats 1 to 3."""

    def __init__(self, settings: Settings, legacy: dict[str, Any]) -> None:
        super().__init__(settings)
        self.old = old = SimpleNamespace(**legacy)
        stemmer = stem if old.stemmer == "snowball" else strip_suffixes
        self.text = TextRules(stem=stemmer, whole_passages=old.long_passages == "windows")
        self.bare_rules, self.clip = () if old.year_arguments else ("year_difference",), old.clip

    def parser(self, grammar: Grammar, width: int) -> Parser:
        old, size = self.old, self.settings.parser_size
        return Parser(grammar, width, size, old.parser_sides, old.parser_dropout, old.max_actions)

    def modules(self, width: int, hinted: bool) -> Modules:
        """A seed draws the weights in this order, and a checkpoint numbers them as `named` does."""
        settings, old, windowed = self.settings, self.old, self.old.window_weight > 0
        similarity, gate = Similarity(width, settings.score_scale), SentenceGate(width)
        implicit = implicit_chooser(width)
        aligner = (WindowedAligner if windowed else Aligner)(width, settings.score_scale)
        priors = _by_kind(DistancePrior, width, (*KINDS, "pieces") * old.distance_prior)
        words = SharedWords() if settings.word_overlap else None
        few = FewMembers() if settings.readout == "direct" else None
        reading = readout(settings, OddsTagger if old.local_size else PeakTagger)
        counter, tagger = reading["counter"], reading["tagger"]
        counter.chances = count_by_bell if old.count_shape == "bell" else count_by_ratio
        tagger.slack = OddsTagger.slack if old.local_size else 0.0
        if settings.readout == "gru":
            tagger.reader.gru.dropout = TAGGER_DROPOUT  # throughout training
        local_find = local_filter = local_project = None
        if size := old.local_size:
            local_find, local_filter = LocalFind(width, size, hinted), LocalFilter(width, size)
            local_project = LocalProjection(width, size, hinted)
        orders = _by_kind(OrderPrior, width, KINDS * old.order_prior)
        aligner.priors.extend(filter(None, (priors, orders)))
        hints = HintScorer(width) if hinted else None
        several = Several(width) if settings.whole_spans else None
        modules = Modules(
            find=[similarity, words, local_find, few, hints],
            aligner=aligner,
            filter=local_filter or gate,
            project=local_project
            or AlignedProjection(dict(priors.items()).get("pieces"), windowed),
            implicit=implicit,
            several=several,
            option_answers=old.option_answers,
            **reading,
        )
        named = {
            "find_query": similarity.query,
            "gate": gate.linear,  # stored even where a local network took its place
            "implicit": implicit,
            "bilinears": aligner.bilinears,
            "priors": priors,
            "counter": getattr(counter, "reader", None),
            "tagger": getattr(tagger, "reader", tagger),
            "local_find": local_find,
            "local_filter": local_filter,
            "local_project": local_project and local_project.scores,
            "hinted_project": local_project and local_project.hints,
            "orders": orders,
            "hinted_find": hints,
            "several": several,
            "added": modules.added,
        }
        # The parts stay as plain attributes, and torch sees their weights under the old names.
        vars(modules).update(modules._modules, _modules=named)
        modules.register_parameter("overlap_kernel", words.kernel if words else None)
        modules.register_parameter("find_bias", few.bias if few else None)
        return modules

    def terms(self) -> dict[str, Term]:
        settings, old = self.settings, self.old
        spread = old.argument_loss == "spread"
        return {
            "program": self.program_term(old.program_weight),
            "answer": AnswerTerm(old.option_answers),
            "argument": ArgumentTerm(old.argument_weight, settings.partner_programs, spread),
            "member": MemberTerm(old.member_weight),
            "window": WindowTerm(old.window_weight),
            "overflow": overflow_term,
            "paired": self.paired_term(),
        }


def _by_kind(prior: type[nn.Module], width: int, kinds: tuple[str, ...]) -> nn.ModuleDict:
    return nn.ModuleDict({kind: prior(width, kind) for kind in kinds})


def strip_suffixes(word: str) -> str:
    """A stemmer that parts "city" from "cities"."""
    word = word.lower()
    for suffix in (r"(?<=...)(?<!s)s$", r"(?<=...)(?:ing|ed|e)$"):
        word = re.sub(suffix, "", word)
    return word
