"""The demo's network. It has no local networks, so it needs joint encoding."""

from model.nmn.exact.attention import Members
from model.nmn.exact.symbolic import count_by_ratio
from model.nmn.modules import Modules
from model.nmn.modules.alignment import Aligner, DistancePrior
from model.nmn.modules.find import FewMembers, SharedWords, Similarity
from model.nmn.modules.numbers import implicit_chooser
from model.nmn.modules.ranks import extreme_member
from model.nmn.modules.readouts import Counter, PeakTagger, Several
from model.paper.modules import AlignedProjection, SentenceGate, extreme_draw
from model.parts.quick import Quick


class Plain(Quick):
    def modules(self, width: int, hinted: bool) -> Modules:
        settings = self.settings
        return Modules(
            attention=Members,
            find=[
                Similarity(width, settings.score_scale),
                SharedWords() if settings.word_overlap else None,
                FewMembers(),
            ],
            aligner=Aligner(width, settings.score_scale, [DistancePrior]),
            filter=SentenceGate(width),
            project=AlignedProjection(DistancePrior(width, "pieces")),
            extreme=extreme_member if settings.read_members else extreme_draw,
            implicit=implicit_chooser(width),
            several=Several(width) if settings.whole_spans else None,
            counter=Counter(count_by_ratio, settings.count_spread, settings.largest_count),
            tagger=PeakTagger(),
            distinct_operands=settings.distinct_operands,
            option_answers=True,
        )
