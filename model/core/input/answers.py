"""Answers as other layouts and spreadsheets write them, turned into DROP's."""

import ast
import math
import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any
from unicodedata import normalize

from model.core.input.drop import MISSING, BadRecord, as_text
from model.core.mentions import MONTHS, UNKNOWN, find_dates, format_number, parse_number
from model.core.text import NUMBERED, labels, states, tidy

Typed = dict[str, Any]  # an answer in DROP's layout

_SIGNED = r"(?P<sign>[-\u2212]?)[$€£]? ?(?P<digits>{})(?: ?[%$€£])?"
_POINT = re.compile(
    _SIGNED.format(
        r"(?:[1-9]\d{0,2}(?:[, ']\d{3})+|\d+)(?:\.\d+(?:[eE][-+]?\d\d?)?|[eE][-+]\d\d?)?|\.\d+"
    )
)
_COMMA = re.compile(
    _SIGNED.format(r"(?:[1-9]\d{0,2}(?:[. ']\d{3})+|\d+),\d+|\d{1,3}(?:\.\d{3}){2,}")
)
_PLAIN = re.compile(r"\d+(?:\.\d+)?")
_DATE_FORMS = [
    separator.join(parts)
    for separator in "-/. "
    for year in ("%Y", "%y")
    for parts in (("%Y", "%m", "%d"), ("%d", "%m", year), ("%m", "%d", year), ("%d", "%b", year))
]
# NumPy prints array(['a', 'b'], dtype=object), or ['a' 'b']. Strings are matched to pass them over.
_NUMPY = re.compile(
    r"""(?P<string>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?P<gap>\s+(?=['"]))?|array|,\s*dtype=[^)]*"""
)
_DAY_ZERO = date(1899, 12, 30)  # of a spreadsheet, which may save a date as a count of days
_ASKS_AMOUNT = re.compile(
    r"(?i)\bhow (?:many|much|far|long|large|big|high)\b"
    r"|^what (?:is|was|are|were) the (?:\w+ )?(?:total|sum|difference|amount|average|number)\b"
)
_ASKS_PRICE = re.compile(
    r"(?i)^what (?:is|was|are|were|did|do|does)\b.*\b(?:costs?|price|pa(?:y|id))\b"
)
_ASKS_DATE = re.compile(r"(?i)(?:^|, |^(?:by|since|until) )when\b|\b(?:date|(?:what|which) day)\b")


def flat_answers(
    record: dict[str, Any], passage: str, question: str, semicolons: bool
) -> dict[str, Any]:
    """A list under `answer` is one answer's spans. Under `answers` it holds alternatives."""
    if semicolons:
        _check_unambiguous(record, passage)
    alternatives = _unpacked(record.get("answers"), passage)
    if isinstance(alternatives, dict):
        alternatives = alternatives.get("text", [alternatives])
    if not isinstance(alternatives, list):
        alternatives = [alternatives]
    given = [_unpacked(record.get("answer"), passage), *alternatives]
    found: list[Typed] = []
    for reading in (
        reading for answer in given for reading in _readings(answer, passage, question)
    ):
        found += [] if reading in found else [reading]
    return {"answer": next(iter(found), None), "validated_answers": found[1:]}


def _check_unambiguous(record: dict[str, Any], passage: str) -> None:
    """For a file that may come from where 1.234 is a thousand times 1,234."""
    for text in (tidy(record.get(key) or "") for key in ("answer", "answers")):
        if re.fullmatch(_SIGNED.format(r"[1-9]\d{0,2}[.,]\d{3}"), text) and text not in passage:
            why = (
                f"in a file with semicolons, its answer '{text}' may have thousands or decimals; "
                "write it without grouping, or with a fourth decimal"
            )
            raise BadRecord("ambiguous_answer", why)


def hub_answers(cell: Any, merged: bool) -> dict[str, Any]:
    """Rebuild typed answers from the flat lists of the Hugging Face copy of DROP.

    In dev the lists merge all annotators, so two spans in a row may be one answer or two.
    Only an entry that is a whole answer either way is kept.
    """
    lists = _unpacked(cell, "") or {}
    try:
        texts = [as_text(text, "spans") for text in lists.get("spans", [])]
        entries = list(zip(lists.get("types", []), texts, strict=True))
    except (AttributeError, TypeError, ValueError):
        raise BadRecord(
            "bad_answer", "'answers_spans' needs parallel 'spans' and 'types'"
        ) from None
    if not merged and all(kind == "span" for kind, _ in entries):
        return {"answer": {"spans": texts}}
    spans = [text.lower() if kind == "span" else None for kind, text in entries]
    whole = [
        _hub_answer(*entries[at])
        for at, span in enumerate(spans)
        if span is None or set(spans[max(at - 1, 0) : at + 2]) <= {span, None}
    ]
    return {"answer": next(iter(whole), None), "validated_answers": whole[1:]}


def _hub_answer(kind: str, text: str) -> Typed:
    if kind != "date":
        return {"number": text} if kind == "number" else {"spans": [text]}
    parts = text.split()
    year = parts.pop() if parts and parts[-1].isdigit() else ""
    day = parts.pop(0) if parts and parts[0].isdigit() else ""
    return {"date": {"day": day, "month": " ".join(parts), "year": year}}


def _unpacked(cell: Any, passage: str) -> Any:
    """A list or an object that was written into one cell, as JSON or as pandas prints it."""
    if (
        not isinstance(cell, str)
        or not re.match(r"""\s*(\[\s*[\]'"{\d]|\{)""", cell)
        or cell in passage
    ):
        return cell
    source = _NUMPY.sub(lambda m: (m["string"] or "") + "," * bool(m["gap"]), cell.strip())
    try:
        return ast.literal_eval(source)
    except (MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
        raise BadRecord("bad_answer", f"its answer {cell!r:.40} is no JSON list") from None


def _readings(answer: Any, passage: str, question: str) -> list[Typed]:
    """Each form that should score, the one to train on first."""
    if isinstance(answer, dict):
        return _readings(answer["text"], passage, question) if "text" in answer else [answer]
    if isinstance(answer, list):
        spans = [text for span in answer if (text := as_text(span, "answer").strip())]
        return [{"spans": spans}] if spans[1:] else _readings("".join(spans), passage, question)
    written = str(answer) if isinstance(answer, date | Decimal) else as_text(answer, "answer")
    written = normalize("NFC", written.strip())
    text = tidy(written)
    stated = any(map(str.isalnum, text)) and states(passage, text)
    if not stated and MISSING.fullmatch(text):
        return []
    if not stated and (day := _date(text, passage, question)):
        return [{"date": {"day": day.day, "month": MONTHS[day.month - 1], "year": day.year}}]
    if not stated and (partial := _partial_date(text, passage)):
        return [partial]
    in_words = stated and any(map(str.isalpha, text))  # such as "$140 million"
    if in_words or _is_label(text, passage, question):
        return [{"spans": [written]}]
    if number := _number(text, stated):
        # A run may point at "12.5%", or compute 12.5.
        has_unit = stated and re.search("[%$€£]", text)
        return [{"number": number}, *([{"spans": [written]}] if has_unit else [])]
    spans = [span.strip() for span in written.split(";")]
    if stated or not all(span and tidy(span) in tidy(passage) for span in spans):
        spans = [written]
    return [{"spans": spans}]


def _is_label(numeral: str, passage: str, question: str) -> bool:
    """Whether its zeros matter, as in agent 007 or Python 3.10."""
    written = _PLAIN.findall(passage)
    if numeral not in written or not re.search(r"^0\d|\.", numeral):
        return False
    twins = {other for other in written if Decimal(other) == Decimal(numeral)}
    if re.match(r"0\d", numeral) or len(twins) > 1:
        return True
    named = numeral in labels(passage) or re.search(rf"(?i)\b(?:{NUMBERED})s?\b", question)
    kinds = re.findall(r"(?i)\bwhich (\w+)", question)
    if any(states(passage.lower(), f"{kind.lower()} {numeral}") for kind in kinds):
        return True
    return bool(named) and not _ASKS_AMOUNT.search(question) and not _ASKS_PRICE.search(question)


def _date(text: str, passage: str, question: str) -> date | None:
    """A date that a spreadsheet rewrote. Of several readings, the passage picks one."""
    is_count = bool(re.fullmatch(r"\d{5}", text)) and not _ASKS_AMOUNT.search(question)
    readings = {_DAY_ZERO + timedelta(int(text))} if is_count else set()
    for form in _DATE_FORMS if re.match(r"\d+[-/. ]\w+[-/. ]\d", text) else ():
        with suppress(ValueError):
            day = datetime.strptime(re.sub(r"[ T]0?0:00[:.0]*Z?$", "", text), form).date()
            readings.add(day)
            if "%y" in form:  # which does not say the century
                readings.add(day.replace(year=day.year + (100 if day.year < 2000 else -100)))
    dates = {mention.value for mention in find_dates(passage)} if readings else set()
    stated = {day for day in readings if (day.year, day.month, day.day) in dates}
    readings = stated if stated or is_count else readings
    if is_count and readings and not _ASKS_DATE.search(question):
        why = (
            f"its answer '{text}' may be a number, or {min(readings)} as a spreadsheet saves it; "
            f"write {text}.0 or that date"
        )
        raise BadRecord("ambiguous_answer", why)
    if len(readings) > 1:
        why = f"its answer '{text}' can be read as several dates; write 5 March 2020 or 2020-03-05"
        raise BadRecord("ambiguous_answer", why)
    return next(iter(readings), None)


def _partial_date(text: str, passage: str) -> Typed | None:
    """A spreadsheet saves "March 2020" as "Mar-20", and "5 March" as "5-Mar"."""
    short = "|".join(name[:3] for name in MONTHS)
    if not re.fullmatch(rf"({short})-\d\d|\d\d?-({short})", text):
        return None
    meant = {
        reading
        for *_, (year, month, day) in find_dates(passage)
        if month != UNKNOWN
        for name in [MONTHS[month - 1]]
        for saved, reading in (
            (f"{name[:3]}-{year % 100:02}", ("", name, str(year))),
            (f"{day}-{name[:3]}", (str(day), name, "")),
        )
        if saved == text.lstrip("0") and str(UNKNOWN) not in reading
    }
    if len(meant) != 1:
        why = f"its answer '{text}' looks like a date that a spreadsheet cut; write March 2020"
        raise BadRecord("ambiguous_answer", why)
    return {"date": dict(zip(("day", "month", "year"), meant.pop(), strict=True))}


def _number(text: str, stated: bool) -> str | None:
    """A numeral without its grouping and unit. "1,234" is English, and "12,5" cannot be."""
    if re.fullmatch(r"\d\.\d{5}E\+\d\d", text):
        why = (
            f"its answer '{text}' looks like a number that a spreadsheet cut; write all its digits"
        )
        raise BadRecord("ambiguous_answer", why)
    text = text if stated else re.sub(r"^([\d.,]+)-$", r"-\1", text)  # as ledgers write a loss
    if match := _POINT.fullmatch(text):
        digits = re.sub("[, ']", "", match["digits"])
    elif match := _COMMA.fullmatch(text):
        digits = re.sub("[. ']", "", match["digits"]).replace(",", ".")
    else:
        value = parse_number(text) if re.search(r"\d", text) else None
        return None if value is None else format_number(value)
    if not stated and not digits.isdigit():
        # A computed cell may hold a float's noise, as in 0.30000000000000004.
        short = format_number(float(digits))
        digits = short if math.isclose(float(short), float(digits), rel_tol=1e-14) else digits
    return f"{'-' if match['sign'] else ''}{Decimal(digits):f}"
