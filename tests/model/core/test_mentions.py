import random
from itertools import pairwise

import pytest

from model.core.mentions import (
    Date,
    find_dates,
    find_numbers,
    find_quantities,
    format_number,
    parse_date,
    parse_number,
)
from model.core.tables import Answer

NUMBERS = """
twenty-three ships, Forty six men and thirty | 23 46 30
two hundred soldiers, a hundred and five horses, fifteen hundred carts | 200 105 1500
between two hundred and three hundred | 200 300
two thousand and five, or two thousand and five thousand | 2005 2000 5000
two hundred and fifty thousand, two million five hundred thousand | 250000 2500000
several thousand men, hundreds of ships, someone often |
a dozen mills, two dozen men, two and a half hours | 12 24 2.5
two three-yard runs, two 10-yard runs | 2 3 2 10
the twenty-first century, the twenty-second, the 4th, the 1990s, the 49ers |
twenty first downs, one third-down pass in three quarters | 20 1 3
three-quarters of them, one-half, one fifth, a nine-quarter drought | 0.75 0.5 0.2 9
1.5 million people, two billion, half a million | 1500000 2000000000 500000
$3.2bn, £25m, 700 thousand, 11 lakh | 3200000000 25000000 700000 1100000
a 5km march, 5m high, 10kg, 8pm | 5 5 10 8
RM94,722 and $US70 | 94722 70
Q4, an H-1B visa, a Su-24M, version 1.2.3 |
.5% Asian, batting .372, he fell.5 men fled | 0.5 0.372 5
a low of \u22125 °C, (-0.3%), -$4, &minus;7, minus two degrees | -5 -0.3 -4 -7 -2
a 21-17 win, 21 -17, 3\u22122, 4%-5%, 4th-and-10, 9 minus 2 | 21 17 21 17 3 2 4 5 10 9 2
12 000 troops, 1\u00a0200\u00a0000 men, 1,00,000, 1.200.000 | 12000 1200000 100000 1200000
Game 4 123\u2013118, on May 5 300 men, 2 100-yard games | 4 123 118 5 300 2 100
10 000\u201312 000 men, a 12 500-strong army, ages 18-24 100 men | 10000 12000 12500 18 24 100
10K runners, 5 millions, 6ft 2in | 10000 5000000 74
38,2% and 1,6 million | 38.2 1600000
weeks 1,2,3 and weeks 4,5 and 6 | 1 2 3 4 5 6
7½ sacks, 8&#189; minutes, ¾ mile, 2 1/2 years, 3/4 of them | 7.5 8.5 0.75 2.5 0.75
going 2/3 for 42 yards with 2:30 left | 2 3 42 2 30
51&#160;yards&#8212;the last.:221-223 It | 51
three quarters of a million, a third of a billion | 750000 333333333.33333
half of a million, a quarter-million, ¾ of a million | 500000 250000 750000
half a dozen, 1/4 of a million, one of a million | 6 250000 1 1000000
in the fourth quarter a dozen left, the third million | 12
a million and a half, a dozen and a half, two and a quarter | 1500000 18 2.25
in 1990 and a quarter of them, by 7 and a third touchdown | 1990 7
three point five percent, zero point oh four, two point twenty-five | 3.5 0.04 2.25
one point two five million, at one point three teams led | 1250000 1 3
negative $64.5 million, negative 3%, it was minus 4 | -64500000 -3 -4
tested negative 3 times, negative 2019 results, sales minus $40 | 3 2019 40
-US$40 million, $-3,500, €-7, 5€-10€ | -40000000 -3500 -7 5 10
$(2,500), $ (1.5) million, (3.2)%, it was ($8) | -2500 -1500000 -3.2 -8
3,000 euros ($3,500), the Irish (3.2%), step (3) | 3000 3500 3.2 3
Rs 12 crores, Rs 4 lakh crore, 2 thousand million | 120000000 4000000000000 2000000000
Rs. 2 crore 50 lakh, 1 million 200 thousand, 1 million 200 men | 25000000 1200000 1000000 200
$42MM, \u20b95 cr, $3T, \u20ac3 mil, $5 t-shirts | 42000000 50000000 3000000000000 3000000 5
5M users, 2.5m viewers, the 100m final, 1.2B, Room 5B | 5000000 2500000 100 1200000000
6 to 8 thousand, $1.2-1.5 billion, two or three hundred | 6000 8000 1200000000 1500000000 200 300
from 8 to 6 million, from 5,000 to 2 million | 8000000 6000000 5000 2000000
in 2018 to 455 million, on March 31 to 45 million | 2018 455000000 31 45000000
75bps, 5pp, 9.58s, 24h, the 747s | 75 5 9.58 24
4 \u00d7 10^6, 4 x 10\u2076, 10^-3, 1.5e6 | 4000000 4000000 0.001 1500000
2^10, 4e6, 4 \u00d7 106 cells, 10^999 |
2 hours and 15 minutes, 1h30min, 7 lb 4 oz, 5'11" | 135 90 116 71
1 hour, 5 minutes and 3 seconds; 3 years and 2 months | 3903 38
5 km and 800 m; 2 hours and 15 minutes, respectively | 5 800 2 15
1.234.567,89; 1 234,5 | 1234567.89 1234.5
2 million million, $5 thou, 40 crs | 2000000000000 5000 400000000
5, 6 and 7 million; of 20, 6 to 8 thousand | 5000000 6000000 7000000 20 6000 8000
1h30m; 5 ft 11 in; 10 stone 6 lb; 5 dollars and 20 cents | 90 71 146 520
2 hours and a half; 3 days and a half dozen | 2.5 3 6
300ppm, 2000rpm, 4 x 10^{6} | 300 2000 4000000
seven\u00adteen, 12&nbsp;000, 1'234'567 | 17 12000 1234567
"""
DATES = """
from May to August 2017 | May 2017; August 2017
from December to February 1991 | December 1990; February 1991
in May, June and July 1990 | May 1990; June 1990; July 1990
between 22 April and 1 May 1918 | 22 April 1918; 1 May 1918
June 27-July 5, 1770 | 27 June 1770; 5 July 1770
12-Dec-2014, 2014-12-20 | 12 December 2014; 20 December 2014
12/27/2010, 27/12/2010, 3.4.2010 | 27 December 2010; 27 December 2010; 3 April 2010
on 03/04/2010 | 2010
on 3 MARCH 1815 and on 5 may 1990 | 3 March 1815; 5 May 1990
March 5\u20137, 1990 | 5 March 1990; 7 March 1990
from 10 to 15 May, by August the 15th | 10 May; 15 May; 15 August
on May 5 and 20 men fell | 5 May
on 5 May 300 men fell, and in June 30 men | 5 May; June
in early July, Theresa May led the October Revolution | July
these 3 may march 1500 miles |
the war of 1521-26, 1966/67 and 1999\u201300 | 1521; 1526; 1966; 1967; 1999; 2000
in the 1990s, in FY1996, by mid-2004 | 1990; 1996; 2004
crowned in 843. In 870 Louis, who reigned from 768 to 814. | 843; 870; 768; 814
in 843 Charles was crowned, in the 840s, in the year 79 | 843; 840; 79
Jan\u2013Mar 2017, a letter from Jan | January 2017; March 2017
some 1500 came, 1200 of them, and 1100 were killed, in 300 Spanish ships |
in 132 tests, won by 300, 1 in 100, from 135 to 300 pounds |
an army of 1500 men, 1200 horses, 1800 French troops, $1000, 1760 yd, the Atari 7800 |
1500-2000 men, a total of 1600, which resulted in 1900 deaths |
In 1500 soldiers came, the 2004 elections, the census of 1990 shows | 1500; 2004; 1990
Between 1906 and 1909, rebels rose | 1906; 1909
on 15 March 44 BC, in AD 14, 476 A.D. and 5,700 BCE | 15 March 44 BC; 14; 476; 5700 BC
264\u2013146 BC, from 2 BC to 1 BC | 264 BC; 146 BC; 2 BC; 1 BC
He left in 218 BC and won in 216. It was found in 1920. | 218 BC; 216 BC; 1920
from 27 BC to 14 AD | 27 BC; 14
a pass&#8212;the last of the 6th AD |
at 1420 Alder Street, Suite 1200, on Flight 1549, in room 1408 |
the Grill Room 1876-81 | 1876; 1881
about 1200 Spaniards, over 1500 Turks, he led 1100 Romans |
paid 1500 dollars, 1200 EUR, USD 1999 or 1800 € to 1300 staff |
In 1200 Spaniards came, in 2010 dollars, the 2007 Patriots, about 1250 | 1200; 2010; 2007; 1250
"""


def rows(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


@pytest.mark.parametrize(("text", "values"), rows(NUMBERS))
def test_numbers(text, values):
    assert [format_number(mention.value) for mention in find_numbers(text)] == values.split()


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("twenty-\nfour rooms", {"twenty-\nfour": 24}),
        ("seven-\r\nteen, or 2 mil-\nlion", {"seven-\r\nteen": 17, "2 mil-\nlion": 2e6}),
        ("a two-\nyard run by 9", {"two": 2, "9": 9}),
        ("Staff: 12\n340 guests", {"12": 12, "340": 340}),
        ("12\t340\t5\t000", {"12": 12, "340": 340, "5": 5, "000": 0}),
    ],
)
def test_a_break_parts_numbers_and_not_words(text, found):
    assert {text[start:end]: value for start, end, value in find_numbers(text)} == found


@pytest.mark.parametrize(
    ("text", "scale", "unit"),
    [
        ("$1.2bn", "billion", "dollars"),
        ("C$5", "", "Canadian dollars"),
        ("4 lakh crore rupees", "lakh crore", "rupees"),
        ("two hundred miles", "", "miles"),
        ("3 to 5 square km", "", "square kilometres"),
        ("80 km/h", "", "kilometres per hour"),
        ("a 45-yard kick", "", "yards"),
        ("5 pounds of flour", "", "pounds"),
        ("5 million pounds, or \u00a32 each", "million", "pounds sterling"),
        ("600 foot and 40 horse", "", ""),
        ("3 second-half goals", "", ""),
    ],
)
def test_scales_and_units(text, scale, unit):
    assert find_quantities(text)[0][3:5] == (scale, unit)


@pytest.mark.parametrize(("text", "dates"), rows(DATES))
def test_dates(text, dates):
    assert "; ".join(str(mention.value) for mention in find_dates(text)) == dates


def test_each_reading_has_its_own_characters():
    text = "$3.2bn and 1.5 million on March 5-7, 1990"
    for read, spans in (
        (find_numbers, ["3.2bn", "1.5 million", "5", "7", "1990"]),
        (find_dates, ["March 5", "7, 1990"]),
    ):
        assert [text[start:end] for start, end, _ in read(text)] == spans


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *{"45%": 45, "$1,200": 1200, "-5": -5, ".5": 0.5, "45-yard": 45, "+3": 3}.items(),
        *{"Twenty-three": 23, "1.5 million": 1.5e6, "4.5 percent": 4.5, "US$7": 7}.items(),
        *{"($3,500)": -3500, "$-3,500": -3500, "(3.2)%": -3.2, "(1990)": None}.items(),
        *dict.fromkeys(["1,5", "21-17", "5 men", "5km", "nan", "1e5", "9" * 400, "a", ""]).items(),
    ],
)
def test_gold_answers(text, value):
    assert Answer(spans=(text,)).value == value


@pytest.mark.parametrize(
    ("value", "text"),
    [
        *{4e-06: "0.000004", 0.0123456: "0.0123456", 1.5e-13: "0.00000000000015"}.items(),
        *{1e21: "1" + "0" * 21, 2.0**53: "9007199254740992", -0.0: "0", 100: "100"}.items(),
        *{0.1 + 0.2: "0.3", 100.0123456 - 100: "0.0123456", 0.3 - 0.1 - 0.2: "0"}.items(),
        *{2 / 3: "0.66667", -2e6 / 3: "-666666.66667"}.items(),
    ],
)
def test_a_number_is_printed_in_full_without_noise(value, text):
    assert format_number(value) == text


def test_what_is_printed_is_read_back():
    rng = random.Random(0)
    for _ in range(200):
        number = rng.randrange(-(10**9), 10**9) / rng.choice([1, 10, 1000])
        assert parse_number(f"{number:,}") == number
        year = rng.choice([rng.randint(-3000, -2), 0, rng.randint(100, 2099)])
        date = Date(*(year, rng.randint(1, 12), rng.randint(1, 28))[: rng.randint(1, 3)])
        assert parse_date(str(date)) == date


def test_mentions_of_any_text_are_ordered_and_apart():
    rng = random.Random(0)
    pieces = [*f"{NUMBERS} {DATES}".split(), *"-/.,:½\0\u017f\u0663"]
    for _ in range(500):
        text = "".join(rng.choice(pieces) + rng.choice(["", " ", " "]) for _ in range(12))
        for found in (find_numbers(text), find_dates(text)):
            assert all(0 <= start < end <= len(text) for start, end, _ in found), text
            assert all(a.end <= b.start for a, b in pairwise(found)), text


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("City,Sales,Costs\nUlm,146,210\nEms,9,990", [146, 210, 9, 990]),
        ("Sales:\r\nCity,2021,Staff\r\nUlm,146,210\r\n\r\nIn all 1,200", [2021, 146, 210, 1200]),
        ('City,Sales,Costs\nUlm,"1,460",210', [1460, 210]),
        ("City,Sales\nUlm,146,210", [146210]),  # one cell too many, so the comma groups
        ("Ulm sold 1,460\nEms sold 2,100", [1460, 2100]),
        ("Hello,all\nWe sold 1,460", [1460]),
        ("He scored twice, and ran twice as far.", [2]),
    ],
)
def test_a_tables_commas_part_its_cells_and_twice_is_a_number(text, values):
    assert [number.value for number in find_numbers(text)] == values
