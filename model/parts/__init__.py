"""What each preset's network is made of, a file for each. A file lists only what it builds."""

from model.networks import Parts
from model.parts.best import Best
from model.parts.paper import Paper
from model.parts.paper_small import ArgumentOnly, PaperSmall
from model.parts.plain import Plain
from model.parts.quick import Quick
from model.settings import Settings

_LISTS: dict[str, type[Parts]] = {
    "quick": Quick,
    "best": Best,
    "plain": Plain,
    "paper": Paper,
    "paper-small": PaperSmall,
    "argument-only": ArgumentOnly,
}


def parts_of(settings: Settings) -> Parts:
    return _LISTS[settings.parts](settings)
