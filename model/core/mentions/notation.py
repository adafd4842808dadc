"""What the readers of numbers and of dates both know of written English."""

import html
import re

from model.core.text import ENTITY, plain

MONTHS = (
    "January February March April May June July August September October November December"
).split()
CURRENCY = "[$£€¥₹₩₽฿]"
DASH = "[-\u2010-\u2014\u2212]"
UNITS = (
    "[kcm]?m[23²³]?|mi|ft|yds?|[km]?g|lbs?|oz|ha|mph|km/h|kph|[kmg]wh?|[kmg]?hz|[kmgt]b|hp|cc|ml"
    "|hrs?|mins?|secs?|yrs?|pts|yards?|miles?|feet|acres|tons|tonnes|(?:kilo)?met(?:er|re)s"
)

# Wikipedia's page references, as in "was taken.:221-223".
_CITED_PAGES = re.compile(r"(?<=\.):[0-9]+(?:[-\u2013,][0-9]+)*")


def legible(text: str) -> str:
    """With HTML entities decoded and page references blanked, padded so that offsets hold."""

    def decode(entity: re.Match[str]) -> str:
        character = html.unescape(entity[0])[:1]
        pad = character.rjust if character == "\u2212" else character.ljust  # a sign leads
        return pad(len(entity[0]))

    return _CITED_PAGES.sub(lambda pages: " " * len(pages[0]), plain(ENTITY.sub(decode, text)))


def pattern(source: str) -> re.Pattern[str]:
    """Matches in any letter case, and a space stands for any white space."""
    return re.compile(source.replace(" ", r"(?:\s++)"), re.IGNORECASE | re.ASCII)
