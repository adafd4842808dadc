"""Modules that give a game's points: from a stated score, or by adding up football's plays."""

from functools import lru_cache

from torch import Tensor

from model.core.mentions.scores import TOUCHDOWN, find_plays, find_scores
from model.core.text import Span
from model.encoding.features import PassagePieces
from model.nmn.exact import sets, symbolic
from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import register
from model.tensors import masked


@register("score-margin", part="margin")
@register("score-total", part="total")
def stated_score(modules: Modules, calls: Calls, attention: Attention, part: str) -> Outcomes:
    values = calls.per_wordpiece(lambda passage: _nearest_scores(passage, part))
    _need(calls, values, 'the program needs a score such as "21-17", and the passage has none')
    return calls.coded(Outcomes(masked(attention.distribution().log, values >= 0), values))


@register("sum-points")
def points_of_plays(modules: Modules, calls: Calls, attention: Attention) -> Outcomes:
    points = calls.per_wordpiece(_points)
    _need(calls, points, "the program needs football's scoring plays, and the passage has none")
    plays = masked(attention.members().log, points >= 0)
    return calls.coded(symbolic.likeliest(sets.total(plays, points)))


def _need(calls: Calls, values: Tensor, reason: str) -> None:
    if not calls.scene.training:
        calls.refuse((values < 0).all(-1), reason)


@lru_cache(maxsize=1024)
def _nearest_scores(passage: PassagePieces, part: str) -> list[int]:
    scores = {(s.start, s.end): getattr(s, part) for s in find_scores(passage.text)}
    return [_nearest(scores, start, -1) for start, _ in passage.offsets]


@lru_cache(maxsize=1024)
def _points(passage: PassagePieces) -> list[int]:
    """By the nearest play of a wordpiece's sentence. "A 6-yard run" that scores is a touchdown."""
    plays: dict[int, dict[Span, int]] = {}
    for start, end, points in find_plays(passage.text):
        for piece in passage.covering((start, end))[:1]:
            plays.setdefault(passage.sentences[piece], {})[start, end] = int(points)
    return [
        _nearest(plays.get(sentence, {}), start, TOUCHDOWN if plays else -1)
        for sentence, (start, _) in zip(passage.sentences, passage.offsets, strict=True)
    ]


def _nearest(values: dict[Span, int], place: int, otherwise: int) -> int:
    if not values:
        return otherwise
    return values[min(values, key=lambda span: max(span[0] - place, place - span[1]))]
