"""Asking for all the things that a `find` gives, where its argument is a whole phrase."""

import re

from model.core.language import Node
from pipeline.pairs.templates.grammar import NOUN_PHRASE, PLACES, PLURAL_PHRASE, fits
from pipeline.pairs.templates.phrasing import Wording, ask_all
from pipeline.programs.context import has
from pipeline.programs.phrases import PLAY

_THINGS = f"D?(?:[jNnx'g]*|[jN]*s)[jN#nx'dg]*[Nnxs](?:C{NOUN_PHRASE})?{PLACES}"
_VERB = f"(?:r?[vxH]r?(?:{NOUN_PHRASE})?)?"
_WHOLE = "|".join(
    (
        f"{_THINGS}(?:(?:R[dB]|(?<=[sN])B|d(?=P|$)|(?<=s)d)[^?O]*(?<![PFDCRB]))?",  # runs by Ivo
        f"{_THINGS}Bd{PLACES}",  # field goal were kicked
        f"{_THINGS}R{NOUN_PHRASE}O?[dvxH]{PLACES}",  # runs that Ivo made
        f"{PLURAL_PHRASE}{PLACES}O{NOUN_PHRASE}{_VERB}{PLACES}",  # runs did Ivo make
        f"{PLURAL_PHRASE}{PLACES}Hd?{NOUN_PHRASE}{PLACES}",  # towns had a wall
        f"[dH]P?{_THINGS}",  # threw touchdown pass
    )
)


def ask_set(chain: tuple[Node, ...], question: str) -> Wording | None:
    """`chain` is the `find`, and the modules that narrow it down."""
    argument = re.sub(r"^each of |\bonly ", "", chain[0].argument)
    if not fits(_WHOLE, argument):
        return None
    wording, is_play = ask_all(argument, question), has(PLAY, argument)
    if wording.question.startswith("Who") and not is_play:
        wording = Wording(f"Who {argument}?", argument)  # no plural of "took his place"
    if fits(f"{PLURAL_PHRASE}d[DNnxs].*", argument):
        wording = Wording(f"Which {argument}?", argument)  # "players caught passes" is a clause
    counts, ranked = has("how many", question), any(node.module != "filter" for node in chain[1:])
    faults = (
        has("in (?:yards|percent)", argument),
        not wording.question.startswith(("What were", "Which", "Who")),
        has(
            r"^times|^(?:\w+ )?(?:one|two|three|multiple|several|\d+ [a-z]+s|third|fourth)",
            wording.argument,
        ),
        # "Were grown in China" is no one's deed.
        fits("dP.*", argument)
        and has(f"(?:was|were|is|are) {re.escape(argument.split()[0])}", question),
        # "Otto's father" has no plural.
        fits(f"[^PFdH]*[Nnx]{PLACES}", argument) and not (is_play or counts or len(chain) > 1),
        # Without its superlative or its bound, "country had the most exports" names nothing.
        ranked and not is_play and not fits(f"[jnx]*[nxs](?:P{NOUN_PHRASE})?", argument),
    )
    return None if any(faults) else wording
