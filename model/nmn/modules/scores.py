"""Modules that give a game's points: from a stated score, or by adding up football's plays."""

from collections import defaultdict
from functools import lru_cache

import torch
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
from model.tensors import NEVER, masked

_BySpan = dict[Span | None, int]


@register("score-margin", part="margin")
@register("score-total", part="total")
def stated_score(modules: Modules, calls: Calls, attention: Attention, part: str) -> Outcomes:
    values = calls.per_wordpiece(lambda passage: _nearest_scores(passage, part))
    _need(calls, values, 'the program needs a score such as "21-17", and the passage has none')
    return calls.coded(Outcomes(masked(attention.distribution().log, values >= 0), values))


@register("sum-points")
def points_of_plays(modules: Modules, calls: Calls, attention: Attention) -> Outcomes:
    points = calls.per_wordpiece(lambda passage: [worth for _, worth in _plays(passage)])
    firsts = calls.per_wordpiece(lambda passage: [first for first, _ in _plays(passage)])
    _need(calls, points, "the program needs football's scoring plays, and the passage has none")
    # A play counts once, and is as sure as its surest wordpiece.
    members = masked(attention.members().log, points >= 0)
    plays = torch.full_like(members, NEVER).scatter_reduce(1, firsts.clamp(min=0), members, "amax")
    return calls.coded(symbolic.likeliest(sets.total(plays, points)))


def _need(calls: Calls, values: Tensor, reason: str) -> None:
    if not calls.scene.training:
        calls.refuse((values < 0).all(-1), reason)


@lru_cache(maxsize=1024)
def _nearest_scores(passage: PassagePieces, part: str) -> list[int]:
    scores: _BySpan = {(s.start, s.end): getattr(s, part) for s in find_scores(passage.text)}
    return [scores.get(_nearest(scores, start), -1) for start, _ in passage.offsets]


@lru_cache(maxsize=1024)
def _plays(passage: PassagePieces) -> list[tuple[int, int]]:
    """For each wordpiece, the first one of its play, and the play's points.

    That is the nearest play of its sentence. Without one, as in "a 6-yard run", it is a touchdown.
    """
    named: dict[int, _BySpan] = defaultdict(dict)
    for start, end, points in find_plays(passage.text):
        for piece in passage.covering((start, end))[:1]:
            named[passage.sentences[piece]][start, end] = int(points)
    otherwise, firsts, plays = TOUCHDOWN if named else -1, dict[object, int](), []
    for at, sentence in enumerate(passage.sentences):
        play = _nearest(named[sentence], passage.offsets[at][0])
        plays.append(
            (firsts.setdefault((sentence, play), at), named[sentence].get(play, otherwise))
        )
    return plays


def _nearest(values: _BySpan, place: int) -> Span | None:
    spans = filter(None, values)
    return min(spans, key=lambda span: max(span[0] - place, place - span[1]), default=None)
