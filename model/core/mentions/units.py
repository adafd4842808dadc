"""Units in text. Each has one name, which answers show and Pint converts."""

import re
from decimal import Decimal
from functools import cache
from typing import Any

from model.core.mentions.notation import pattern

_DOLLARS = {
    "Australian dollars": r"AU?\$|AUD",
    "Canadian dollars": r"CA?\$|CAD",
    "Hong Kong dollars": r"HK\$|HKD",
    "New Zealand dollars": r"NZ\$|NZD",
    "Singapore dollars": r"S\$|SGD",
}
# What may stand before a number or after it.
_CURRENCIES = _DOLLARS | {
    "reais": r"R\$|BRL",
    "dollars": r"(?:US)?\$(?:US)?|USD",
    "euros": "€|EUR",
    "pounds sterling": "£|GBP",
    "yen": "¥|JPY",
    "yuan": "CNY|RMB",
    "rupees": r"₹|INR|Rs\.?",
    "francs": "CHF",
    "won": "₩|KRW",
    "roubles": "₽|(?-i:RUB)",
    "baht": "฿|THB",
    "ringgit": "RM|MYR",
    "dirhams": "Dh|AED",
    "naira": "₦|NGN",
    "lire": "₺|(?-i:TRY)",
    "pesos": "₱|PHP|MXN",
    "shekels": "₪|ILS|NIS",
    "dong": "₫|VND",
    "hryvnias": "₴|UAH",
    "rupiah": "IDR|Rp",
    "rand": "ZAR",
    "kronor": "SEK",
    "kroner": "NOK",
    "Danish kroner": "DKK",
    "zlotys": "PLN",
}
MONEY = "|".join(_CURRENCIES.values())
CURRENCIES = {*_CURRENCIES, *"cents pence ducats florins dinars riyals shillings forints".split()}
_NATION = "(?:(?-i:[A-Z][a-z]+) )?"  # of "Swiss francs"

_LENGTHS = {
    "nanometres": "(?-i:nm)|nanomet(?:er|re)s?",
    "micrometres": "[\u00b5\u03bc]m|microns?|micromet(?:er|re)s?",
    "millimetres": "mm|millimet(?:er|re)s?",
    "centimetres": "cm|centimet(?:er|re)s?",
    "metres": "m|met(?:er|re)s?",
    "kilometres": "kms?|kilomet(?:er|re)s?",
    "inches": r"inch(?:es)?|(?:(?<=\d)|(?<=ft\s\d\s)|(?<=ft\s\d\d\s))in"
    r"""|(?:(?<='\d)|(?<='\d\d)|(?<='\s\d)|(?<='\s\d\d))\"""",
    # "600 foot" are soldiers.
    "feet": r"""ft|feet|(?<=-)foot|foot(?= \d)|'(?=\s?\d\d?")""",
    "yards": "yds?|yards?",
    "miles": "mi|miles?",
    "nautical miles": "nautical miles?",
    "fathoms": "fathoms?",
    "furlongs": "furlongs?",
}
# Names and forms, given those of a length.
_OF_LENGTHS = {
    "{0} per hour": "(?:{0})(?: per | an |/)(?:hour|hr?)",
    "{0} per second": "(?:{0})(?: per | a |/)(?:second|sec|s)",
    "square {0}": r"(?:square|sq\.?)(?: |-)?(?:{0})|(?:{0})(?:²|2\b)",
    "cubic {0}": r"cubic (?:{0})|(?:{0})(?:³|3\b)",
    "{0}": "{0}",
}
# Longer forms come first.
_WRITTEN = [
    ("minutes", r"(?:(?<=\dh\d)|(?<=\dh\d\d)|(?<=\dh\s\d)|(?<=\dh\s\d\d))m"),  # of "1h30m"
    *(
        (name.format(length), forms.format(written))
        for name, forms in _OF_LENGTHS.items()
        for length, written in _LENGTHS.items()
    ),
    *((name, rf"(?:{forms})(?!\s?\d)") for name, forms in _CURRENCIES.items()),
    *(
        (name, _NATION * (name != "dollars") + re.sub("s$", "s?", name))
        for name in sorted(CURRENCIES - {"won"})
    ),
    *{
        "miles per hour": "mph",
        "kilometres per hour": "kph|kmh",
        "knots": "knots?",
        "hectares": "ha|hectares?",
        "acres": "acres?",
        "millilitres": "ml|cc|millilit(?:er|re)s?",
        "litres": r"(?-i:l)|(?<=\d)l|lit(?:er|re)s?",
        "gallons": "gal|gallons?",
        "dollars": r"(?:US|U\.S\.) dollars?",
        "cents": "¢",
        "pence": r"(?<=\d)p",
        "roubles": f"{_NATION}rubles?",
        "lire": f"{_NATION}liras?",
        "micrograms": "[\u00b5\u03bc]g|mcg|microgram(?:me)?s?",
        "milligrams": "mg|milligram(?:me)?s?",
        "grams": "(?-i:g)|gram(?:me)?s?",
        "kilograms": "kgs?|kilos?|kilogram(?:me)?s?",
        "tonnes": "(?-i:t)(?!-)|tonnes?|metric tons?",
        "tons": "tons?",
        "ounces": "oz|ounces?",
        "pounds": "lbs?|pounds?",
        "stone": "stone(?!-| (?!(?:and|or|to|in)\\b)[a-z])",  # and not "stone walls"
        "nanoseconds": "(?-i:ns)|nanoseconds?",
        "microseconds": "[\u00b5\u03bc]s|microseconds?",
        "milliseconds": "(?-i:ms)|milliseconds?",
        "seconds": r"secs?|seconds|(?<=-)second|(?<=\b1\s)second(?!-)|(?<=\.\d)s|(?<=\.\d\d)s",
        "minutes": "mins?|minutes?",
        "hours": "h|hrs?|hours?",
        "days": "days?",
        "weeks": "wks?|weeks?",
        "fortnights": "fortnights?",
        "months": "months?",
        "years": "yrs?|years?(?!-end| end)",
        "decades": "decades?",
        "centuries": "centuries",
        "percent": "%|per(?: )?cent|percentage points?|pct?|pp",
        "basis points": "bps?|basis points?",
        "degrees Celsius": r"(?:°\s?|degrees )(?:C|Celsius|centigrade)",
        "degrees Fahrenheit": r"(?:°\s?|degrees )(?:F|Fahrenheit)",
        "kWh": "kwh|kilowatt(?: |-)hours?",
        "MWh": "mwh|megawatt(?: |-)hours?",
        "GWh": "gwh|gigawatt(?: |-)hours?",
        "kilowatts": "kw|kilowatts?",
        "megawatts": "mw|megawatts?",
        "gigawatts": "gw|gigawatts?",
        "kilobytes": "kb|kilobytes?",
        "megabytes": "mb|megabytes?",
        "gigabytes": "gb|gigabytes?",
        "terabytes": "tb|terabytes?",
    }.items(),
]
_UNIT = pattern(
    "(?: |-)?(?:" + "|".join(f"({forms})" for _, forms in _WRITTEN) + r")(?!(?<=[a-z])[a-z])"
)
# A name, what else in the text changes its meaning, and the meanings with that and without.
_AMBIGUOUS = {
    "pounds": (pattern(r"£|\b(?:sterling|GBP|pence)\b"), "pounds sterling", "pounds"),
    "tons": (pattern(r"(?:lbs?|pounds)\b"), "tons", "tonnes"),
}
_DEFINITIONS = [
    "dollar = [dollars]",
    "cent = dollar / 100",
    "pounds_sterling = [sterling]",
    "pence = pounds_sterling / 100",
    "per_cent = [share]",
    "basis_point = per_cent / 100",
]


def unit_at(text: str, at: int) -> tuple[str, int]:
    """The unit that is written from this place on, if any, and where it ends."""
    if not (match := _UNIT.match(text, at)):
        return "", at
    name = _WRITTEN[(match.lastindex or 0) - 1][0]
    if name in _AMBIGUOUS and name[:3] == match[0].strip(" -")[:3].lower():  # and not "lb"
        cue, cued, usual = _AMBIGUOUS[name]
        name = cued if cue.search(text) else usual
    return name, match.end()


def currency(sign: str) -> str:
    return next(name for name, forms in _CURRENCIES.items() if re.fullmatch(forms, sign, re.I))


@cache
def factor(unit: str, other: str) -> Decimal | None:
    """How many of the other unit make one of this. None where they measure different things."""
    if unit == other or not (unit and other):
        return Decimal(1)
    from pint import PintError

    # Pint's own percent is a bare number, and it takes a space for a product.
    names = (name.replace("percent", "per cent") for name in (unit, other))
    ours, theirs = (re.sub(r"(pounds|nautical|basis|^per) ", r"\1_", name) for name in names)
    try:
        return Decimal(f"{_registry().convert(1.0, ours, theirs):.14g}")
    except PintError:
        return None


@cache
def _registry() -> Any:
    from pint import UnitRegistry  # a third of a second, which most texts can save

    registry: Any = UnitRegistry(on_redefinition="ignore")
    registry.load_definitions(_DEFINITIONS)
    return registry
