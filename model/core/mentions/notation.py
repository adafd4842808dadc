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
_BARE_COMMA = re.compile(r'("[^"]*")|,(?! )')  # what is quoted is matched to pass it over
_HEADINGS = re.compile(r'(?!.*\d,\d{3}(?!\d))(?!.*, ).*[^\W\d]"?,\S')


def legible(text: str) -> str:
    """With HTML entities decoded and page references blanked, padded so that offsets hold."""

    def decode(entity: re.Match[str]) -> str:
        character = html.unescape(entity[0])[:1]
        pad = character.rjust if character == "\u2212" else character.ljust  # a sign leads
        return pad(len(entity[0]))

    text = _with_cells_apart(plain(ENTITY.sub(decode, text)))
    return _CITED_PAGES.sub(lambda pages: " " * len(pages[0]), text)


def _with_cells_apart(text: str) -> str:
    """Under the headings "City,Sales,Costs", "Ulm,146,210" has two numbers and not one."""
    lines, under_headings = text.split("\n"), None
    for at, line in enumerate(lines):
        apart = _BARE_COMMA.sub(lambda found: found[1] or ";", line)
        if (commas := line.count(",") - apart.count(",")) == under_headings:
            lines[at] = apart
        else:
            under_headings = commas if commas > 1 and _HEADINGS.match(line) else None
    return "\n".join(lines)


def pattern(source: str) -> re.Pattern[str]:
    """Matches in any letter case, and a space stands for any white space."""
    return re.compile(source.replace(" ", r"(?:\s++)"), re.IGNORECASE | re.ASCII)
