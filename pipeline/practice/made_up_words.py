"""What the made-up reports and their questions are written from. `|` parts alternatives."""

from typing import NamedTuple


class Operation(NamedTuple):
    result: str
    program: str
    wordings: str
    weight: int = 1
    ordered: bool = False  # whether {a} must have more than {b}
    on_all: bool = False  # whether its `find` marks every figure of the tally


def _each(text: str) -> tuple[str, ...]:
    return tuple(text.split("|"))


NAMES = _each(
    "Abara|Bennett|Chen|Dalton|Eriksen|Ferreira|Gupta|Haddad|Ito|Jansen|Kowalski|Lopez|Mbeki|Novak"
    "|Olsen|Patel|Quinn|Rossi|Sato|Turner|Ueda|Vargas|Walsh|Yilmaz|Zhou|Anna Berg|Tom Reed|Maria"
    "|David|Priya|Omar|Grace|Northfield|Eastbrook|Westport|Kingsley|Riverside|Oakham|Brightwell"
    "|Spain|Kenya|Japan|Brazil|Canada|Norway|Egypt|Peru|Lyon|Denver|Glasgow|Osaka|Texas|Ontario"
    "|Vertex|Orion|Helix|Nimbus|Zenith|Corvus|Blue Ridge|Green Valley|Union Works|Delta Foods"
)

# What is counted, verbs as present/past, what the names are, and the largest figure.
TALLIES = (
    ("votes", "get/got receive/received win/won poll/polled", "candidate", 90_000),
    ("seats", "win/won take/took hold/held gain/gained", "group", 300),
    ("runs", "score/scored make/made hit/hit", "player", 180),
    ("wickets", "take/took claim/claimed", "bowler", 12),
    ("goals", "score/scored net/netted", "player", 45),
    ("medals", "win/won take/took earn/earned", "team", 80),
    ("employees", "have/had hire/hired", "firm", 9_000),
    ("workers", "employ/employed have/had", "site", 2_000),
    ("students", "have/had enrol/enrolled admit/admitted", "school", 4_000),
    ("visitors", "have/had attract/attracted draw/drew", "venue", 800_000),
    ("passengers", "carry/carried handle/handled", "operator", 500_000),
    ("patients", "treat/treated admit/admitted see/saw", "hospital", 7_000),
    ("residents", "have/had count/counted", "district", 200_000),
    ("members", "have/had recruit/recruited", "club", 1_500),
    ("customers", "have/had serve/served", "shop", 30_000),
    ("cars", "sell/sold build/built export/exported", "maker", 60_000),
    ("units", "sell/sold ship/shipped produce/produced", "supplier", 20_000),
    ("copies", "sell/sold print/printed", "author", 300_000),
    ("tickets", "sell/sold buy/bought", "seller", 900),
    ("books", "read/read borrow/borrowed own/owned", "reader", 70),
    ("stores", "operate/operated run/ran have/had", "chain", 600),
    ("homes", "build/built approve/approved", "builder", 3_000),
    ("tonnes", "produce/produced harvest/harvested import/imported", "producer", 50_000),
    ("miles", "cover/covered drive/drove travel/travelled", "driver", 700),
    ("cases", "report/reported record/recorded", "region", 5_000),
    ("orders", "receive/received fill/filled take/took", "depot", 800),
    ("trees", "plant/planted lose/lost", "town", 6_000),
    ("dollars", "raise/raised spend/spent earn/earned", "team", 40_000),
)
FIRST_CLAUSES = _each(
    "{name} {did} {n} {things}|{name} {did} {n} {things} last year|"
    "{name} finished with {n} {things}"
    "|In the end, {name} {did} {n} {things}|The records show {n} {things} for {name}"
    "|With {n} {things}, {name} did as expected|{name} {did} a total of {n} {things}"
)
NEXT_CLAUSES = _each(
    ", {name} {did} {n}|, while {name} {did} {n}|, compared with {n} for {name}|, {name} {n}"
    "|. {name} {did} {n} {things}|. {name} followed with {n} {things}|, against {name}'s {n}"
    "|, and {name} {did} {n} {things}|. Its rival, {name}, {did} {n}"
)
NEW_SENTENCES = _each(
    ". {name} {did} {n}|. {name} {did} {n} {things}|. There were {n} {things} for {name}"
    "|. {name} ended on {n}|. Elsewhere, {name} managed {n} {things}"
)
LAST_CLAUSES = NEW_SENTENCES + _each(
    " and {name} {n}|, and {name} {did} {n}| and {name} had {n}|, followed by {name} with {n}"
    "|, with {name} on {n}"
)

_A, _B, _C = (f"find-num(find[{{things}} {{{name}}}])" for name in "abc")
_ALL, _BOUND = "find[{did} {things}]", "question-num[{bound}]"
TALLY_QUESTIONS = (
    Operation(
        "figure",
        _A,
        "How many {things} did {a} {do}?|How many {things} did {a} have?"
        "|How many {things} does {a} have?|What was {a}'s number of {things}?",
        weight=5,
    ),
    Operation(
        "sum",
        f"num-add({_A}, {_B})",
        "How many {things} did {a} and {b} {do} in total?|How many {things} did {a} and {b} {do}?"
        "|How many {things} did {a} and {b} {do} together?|How many {things} do {a} and {b} have "
        "combined?|What is the total of the {things} for {a} and {b}?"
        "|What were the combined {things} of {a} and {b}?",
        weight=4,
    ),
    Operation(
        "sum of three",
        f"num-add(num-sum({_A}, {_B}), {_C})",
        "How many {things} did {a}, {b} and {c} {do} altogether?"
        "|What is the total number of {things} for {a}, {b} and {c}?",
    ),
    Operation(
        "gap",
        f"num-diff({_A}, {_B})",
        "How many more {things} did {a} {do} than {b}?|How many fewer {things} did {b} {do} than "
        "{a}?|By how many {things} did {a} beat {b}?"
        "|What was the margin in {things} between {a} and {b}?"
        "|What is the difference in {things} between {a} and {b}?"
        "|By how many {things} did {b} trail {a}?",
        weight=5,
        ordered=True,
    ),
    Operation(
        "ratio",
        f"num-ratio({_A}, {_B})",
        "How many times as many {things} did {a} {do} as {b}?"
        "|What is the ratio of {a}'s {things} to {b}'s?",
        ordered=True,
    ),
    Operation(
        "greater",
        "spans(num-compare-gt(find[{b}], find[{a}]))",
        "Who {did} more {things}, {a} or {b}?|Did {a} or {b} {do} more {things}?"
        "|Which {kind} had more {things}, {a} or {b}?",
    ),
    Operation(
        "lesser",
        "spans(num-compare-lt(find[{b}], find[{a}]))",
        "Who {did} fewer {things}, {a} or {b}?|Did {a} or {b} {do} fewer {things}?",
    ),
    Operation("name", "spans(project[Who](find[{did} {n} {things}]))", "Who {did} {n} {things}?"),
    *(
        Operation(result, program, wordings, on_all=True)
        for word, extreme, step, (owner, figure) in (
            ("most", "highest", "find-max-num", ("leader", "largest")),
            ("fewest", "lowest", "find-min-num", ("last", "smallest")),
        )
        for result, program, wordings in (
            (
                owner,
                f"spans(project[{{who}}]({step}({_ALL})))",
                f"{{who}} {{did}} the {word} {{things}}?"
                f"|{{who}} had the {extreme} number of {{things}}?",
            ),
            (
                figure,
                f"find-num({step}({_ALL}))",
                f"What was the {extreme} number of {{things}}?"
                f"|What were the {word} {{things}} that any {{kind}} {{did}}?",
            ),
        )
    ),
    Operation("mean", f"mean-num({_ALL})", "What was the average number of {things}?", on_all=True),
    *(
        Operation(
            result,
            f"count(filter-num-{test}({_ALL}, {_BOUND}))",
            f"How many {{kind}}s {{did}} {bound} {{bound}} {{things}}?",
            on_all=True,
        )
        for result, test, bound in (
            ("above", "gt", "more than"),
            ("from", "ge", "at least"),
            ("to", "le", "at most"),
        )
    ),
)

BELONGINGS = _each(
    "offices|warehouses|employees|engineers|managers|customers|suppliers|trucks|vans|buses|ships"
    "|aircraft|rooms|beds|nurses|doctors|teachers|students|volunteers|members|horses|goats|hens"
    "|acres of forest|acres of pasture|acres of orchard|litres of oil|litres of wine"
    "|litres of cider|bags of rice|bags of flour|bags of salt|paintings|maps|coins|letters|laptops"
    "|phones|printers"
)
PROFILES = _each(
    "{name} has {0} and {1}. It also has {2}. The organisation lists {3}."
    "|{name} reported {0}, {1} and {2}. The group has {3}."
    "|With {0}, {name} is well known. The business owns {1} and {2}, along with {3}."
    "|{name} is based in the north. There are {0}, {1}, {2} and {3}."
    "|{name} keeps {0}. Its last count found {1}. The company also has {2} and some {3}."
)
_OF_A, _OF_B = "find-num(find[{a}])", "find-num(find[{b}])"
PROFILE_QUESTIONS = (
    Operation(
        "figure",
        "find-num(find[{a} {name}])",
        "How many {a} does {name} have?|How many {a} did {name} report?|How many {a} are there?"
        "|How many {a} were counted?|What is the number of {a} at {name}?",
        weight=4,
    ),
    Operation(
        "sum",
        f"num-add({_OF_A}, {_OF_B})",
        "How many {a} and {b} does {name} have in all?|What is the total of the {a} and {b}?",
    ),
    Operation(
        "gap",
        f"num-diff({_OF_A}, {_OF_B})",
        "How many more {a} than {b} does {name} have?|How many fewer {b} than {a} are there?",
        ordered=True,
    ),
    Operation(
        "greater",
        "spans(num-compare-gt(find[{b}], find[{a}]))",
        "Does {name} have more {a} or {b}?|Were there more {a} or {b}?",
    ),
)

# A quantity, how it is written, and its largest figure.
SERIES = (
    *((money, "${} million", 900) for money in _each("revenue|profit|spending|debt|turnover")),
    *((money, "{} million euros", 400) for money in _each("income|budget|investment")),
    *((price, "${}", 1_500) for price in _each("price|rent|average wage|fee")),
    *((rate, "{}%", 95) for rate in _each("turnout|pass rate|market share|approval rating")),
    *((size, "{}", 90_000) for size in _each("population|attendance|membership|circulation")),
    ("output", "{} barrels", 8_000),
    ("rainfall", "{} mm", 1_200),
)
RISES = [
    verbs.split() for verbs in _each("rise rose rise|grow grew growth|increase climbed increase")
]
FALLS = [
    verbs.split() for verbs in _each("fall fell fall|drop dropped drop|decrease slid decrease")
]
# Three figures, and then two years.
CHANGES = _each(
    "{quantity} {did} from {0} in {3} to {1} in {4}.|The {quantity} {did} to {1} in {4} from {0} "
    "in {3}.|The {quantity} was {1} in {4}, {way} from {0} in {3}.|In {3}, the {quantity} was {0}. "
    "By {4} it had reached {1}.|The {quantity} was {0} in {3} and {1} in {4}.|In {4} the "
    "{quantity} stood at {1}, compared with {0} in {3}.|It reported {3} {quantity} of {0}, and "
    "{4} {quantity} of {1}.|Between {3} and {4}, {quantity} {did} from {0} to {1}."
)
THIRD_YEARS = _each(
    " In {year} it was {n}.| It then came to {n} in {year}.| The {quantity} for {year} was {n}."
)
_IN = {year: f"find-num(find[{{quantity}} {{{year}}}])" for year in ("old", "new", "high", "low")}
SERIES_QUESTIONS = (
    Operation(
        "old", _IN["old"], "What was the {quantity} in {old}?|How much was {old}'s {quantity}?"
    ),
    Operation(
        "new", _IN["new"], "What was the {quantity} in {new}?|How high was {quantity} in {new}?"
    ),
    Operation(
        "gap",
        f"num-diff({_IN['high']}, {_IN['low']})",
        "By how much did the {quantity} {verb} from {old} to {new}?|What was the {noun} in "
        "{quantity} between {old} and {new}?|How much did {quantity} change from {old} to {new}?",
    ),
    Operation(
        "gap",
        f"num-diff({_IN['high']}, {_IN['low']})",
        "How much higher was the {quantity} in {high} than in {low}?"
        "|How much lower was {quantity} in {low} than in {high}?",
    ),
    Operation(
        "sum",
        f"num-add({_IN['old']}, {_IN['new']})",
        "What was the total {quantity} in {old} and {new}?"
        "|What was the combined {quantity} for {old} and {new}?",
    ),
    Operation(
        "percent",
        f"percent-{{way}}({_IN['new']}, {_IN['old']})",
        "By what percent did the {quantity} {verb} from {old} to {new}?|What was the percentage "
        "{noun} in {quantity} between {old} and {new}?|By what percentage did {quantity} {verb} "
        "between {old} and {new}?",
        weight=3,
    ),
    Operation(
        "greater",
        "spans(num-compare-gt(find[{new}], find[{old}]))",
        "In which year was the {quantity} higher, {old} or {new}?"
        "|Was {quantity} greater in {old} or {new}?",
    ),
)
WITHOUT_YEARS = (
    Operation(
        "gap",
        "num-diff(find-num(find[{quantity}]), find-num(find[{quantity}]))",
        "By how much did the {quantity} {verb}?|How large was the {noun} in {quantity}?",
        weight=2,
    ),
)

# A pronoun, and events in their order, as past/present.
LIVES = (
    (
        "she",
        _each(
            "left school/leave school|graduated/graduate|moved abroad/move abroad|married/marry"
            "|published a novel/publish a novel|won a prize/win a prize|retired/retire|died/die"
        ),
    ),
    (
        "he",
        _each(
            "joined the navy/join the navy|became a lawyer/become a lawyer|entered politics/enter "
            "politics|became mayor/become mayor|lost his seat/lose his seat|resigned/resign"
        ),
    ),
    (
        "it",
        _each(
            "began trading/begin trading|opened a factory/open a factory|changed its name/change "
            "its name|launched a website/launch a website|bought a rival/buy a rival|moved its "
            "headquarters/move its headquarters|merged/merge|closed/close"
        ),
    ),
)
# Four events, each with its year.
TIMELINES = _each(
    "{name} {0} in {1} and {2} in {3}. {It} {4} in {5}, and {6} in {7}."
    "|In {1}, {name} {0}. {It} {2} in {3}, {4} in {5} and finally {6} in {7}."
    "|{name} {0} in {1}, and later {2} ({3}). In {5} {it} {4}. {It} {6} in {7}."
    "|{name} {6} in {7}. Earlier, {it} {0} in {1}, {2} in {3} and {4} in {5}."
)
TIMELINE_QUESTIONS = (
    Operation("date", "find-date(find[{name} {do}])", "When did {name} {do}?"),
    Operation(
        "gap",
        "time-diff(find[{do_b}], find[{did_a}])",
        "How many years after {name} {did_a} did {it} {do_b}?"
        "|How long after {it} {did_a} did {name} {do_b}?",
    ),
)

ASIDES = _each(
    "The report runs to {n} pages.|{name} gave no figures.|The meeting lasted {n} minutes."
    "|A spokesman for {name} called the result fair.|Bad weather caused a delay of {n} days."
)
