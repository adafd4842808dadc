import pytest
import torch

from model.core.language import Type, parse
from model.core.mentions import Date, find_dates
from model.core.tables import Answer, AnswerDate
from model.encoding.codes import SCALE, answer_codes, code_date, date_code, number_code
from model.nmn.exact.symbolic import Outcomes
from model.nmn.exact.timespans import difference
from model.paper import mentions as old_mentions
from pipeline.programs.support import Support


def test_date_codes_order_as_time_does_and_decode():
    years = [Date(year) for year in (-99_999, -44, -2, 0, 1, 1990)]
    dates = [Date(), Date(month=5, day=3), *years, Date(1990, 5), Date(1990, 5, 3)]
    codes = [date_code(date) for date in dates]
    assert codes == sorted(set(codes))
    assert [code_date(code) for code in codes] == dates


@pytest.mark.parametrize(
    ("text", "unit", "module", "gap"),
    [
        ("264-146 BC", "years", "time", 118),
        ("27 BC to AD 14", "years", "time", 40),
        ("1 BC to AD 1", "years", "time", 1),
        ("2 BC to 1 BC", "years", "time", 1),
        ("November 1 BC to March AD 1", "months", "month", 4),
        ("15 March 44 BC to 20 April 43 BC", "days", "day", 401),
        ("1 February 1900 to 1 March 1900", "days", "day", 28),
        ("1 February 2000 to 1 March 2000", "days", "day", 29),
    ],
)
def test_differences_of_dates(text, unit, module, gap):
    earlier, later = (
        Outcomes(torch.zeros(1, 1), torch.tensor([[date_code(mention.value)]]))
        for mention in find_dates(text)
    )
    result = difference(later, earlier, unit)
    assert (result.codes.item(), result.log_p.item()) == (gap, 0)
    program = parse(f"{module}-diff-single(find[war])")
    assert Support(text).holds(program, Answer(str(gap)))
    assert not Support(text).holds(program, Answer(str(gap + 1)))


def test_answer_codes():
    assert answer_codes(Answer("-5"), Type.NUMBER) == [-5 * SCALE]
    assert answer_codes(Answer(date=AnswerDate(year="843")), Type.DATE) == [date_code(Date(843))]
    for huge in ("9" * 18, "-" + "9" * 18, "900 trillion"):
        assert not answer_codes(Answer(huge), Type.NUMBER)
    assert number_code(1e30) - number_code(-1e30) < 2**63


def test_the_basic_reader_keeps_its_ways():
    text = "twenty-three of 1500 men, 1.5 million, May to August 2017, 44 BC"
    assert [m.value for m in old_mentions.find_quantities(text)] == [3, 1500, 1.5, 2017, 44]
    assert [m.value for m in old_mentions.find_dates(text)] == [Date(1500), Date(2017, 8)]
    assert [old_mentions.parse_number(text) for text in ("1,5", "45%")] == [15, None]
