from contextlib import suppress

import pytest
from helpers import REAL_DATA, needs_real_data

from model.core.language import parse
from model.core.limits import MAX_QUESTION_CHARS
from model.core.tables import Answer, Question
from pipeline.english.reading import by_kind
from pipeline.english.rejected import Rejected
from pipeline.english.scales import MEASURES
from pipeline.english.table import kinds
from pipeline.programs.assign import assign_programs
from pipeline.programs.support import Support, answerable_shares, check_answers
from pipeline.sources.catalog import DROP
from pipeline.sources.questions import read_corpus

PROGRAMS = """
percent_not | How many percent were not Hispanic or Latino?
    num-diff(implicit-num, find-num(find[Hispanic or Latino]))
sum | How many people live in the five largest cities combined?
    sum-num(filter-top-num(find[people live in cities], question-num[five]))
span | Which team won, the Otters or the Kites?
    spans(project[Which team](find[won]))
span | Why did the mill close?
    spans(project[Why](find[mill close]))
span | The duke seized power from whom?
    spans(project[whom](find[duke seized power from]))
number | How many yards did Ivo kick?
    find-num(find[yards did Ivo kick])
difference | How many more households then families were there?
    num-diff(find-num(find[households]), find-num(find[families]))
which_extreme | What was the largest party?
    spans(project[What](find-max-num(find[party])))
which_extreme | Which crime saw the largest fall between 1990 and 2013?
    spans(project[Which crime](find-max-num(find[crime saw fall between 1990 and 2013])))
which_over_bound | Which regions had 20% or more of exports?
    spans(project[Which regions](filter-num-ge(find[regions had of exports], question-num[20])))
compare_numbers | Which group is larger: Asian or two or more races?
    spans(num-compare-gt(find[two or more races], find[Asian]))
options_first | Did Silva or Costa receive fewer votes?
    spans(num-compare-lt(find[Costa], find[Silva]))
options_first | Did the merger or the lawsuit come first?
    spans(date-compare-lt(find[the lawsuit], find[the merger]))
compare_numbers | Which of Khan and Patel took more wickets?
    spans(num-compare-gt(find[Patel], find[Khan]))
margin | By how many votes did Silva beat Costa?
    num-diff(find-num(find[votes Silva]), find-num(find[votes Costa]))
margin | How far behind Silva was Costa?
    num-diff(find-num(find[Silva]), find-num(find[Costa]))
difference | How many runs more than Khan did Patel score?
    num-diff(find-num(find[Patel score]), find-num(find[Khan score]))
sum | What is the total of the votes for Silva and Costa?
    num-add(find-num(find[votes for Silva]), find-num(find[votes for Costa]))
sum | How many runs did Ahmed and Lindqvist score in total?
    num-add(find-num(find[runs did Ahmed score]), find-num(find[runs did Lindqvist score]))
sum | Calculate the total revenue for 2020 and 2021.
    num-add(find-num(find[revenue for 2020]), find-num(find[revenue for 2021]))
change | What was the increase in revenue between 2021 and 2022?
    num-diff(find-num(find[revenue in 2022]), find-num(find[revenue in 2021]))
change | From 2019 to 2021, how much did profit fall?
    num-diff(find-num(find[profit in 2019]), find-num(find[profit in 2021]))
percent_change | By what percentage did sales grow from 2020 to 2021?
    percent-rise(find-num(find[sales in 2021]), find-num(find[sales in 2020]))
percent_change | What was the percentage decrease in costs between 2019 and 2020?
    percent-fall(find-num(find[costs in 2020]), find-num(find[costs in 2019]))
ratio | How many times as many cars as buses were sold?
    num-ratio(find-num(find[cars]), find-num(find[buses were sold]))
mean | What was the average length of the field goals?
    mean-num(find[field goals])
top | Which were the two largest parties?
    spans(project[Which](filter-top-num(find[parties], question-num[two])))
which_extreme | Who received the most votes?
    spans(project[Who](find-max-num(find[received votes])))
which_extreme | Which party won fewer seats?
    spans(project[Which party](find-min-num(find[won seats])))
number | How many runs did the top scorer make?
    find-num(find-max-num(find[runs did scorer make]))
difference | What was the difference between the highest and lowest prices?
    num-diff(find-num(find-max-num(find[prices])), find-num(find-min-num(find[prices])))
count_over_bound | How many batters scored at least 51 runs?
    count(filter-num-ge(find[batters scored runs], question-num[51]))
which_over_bound | Who scored more than 50 runs?
    spans(project[Who](filter-num-gt(find[scored runs], question-num[50])))
most_frequent_owner | Which kicker made the most field goals?
    spans(find-most-frequent(project[Which kicker](find[made field goals])))
score_margin | How many points did the Otters win by?
    score-margin(find)
score_total | How many total points were scored in the game?
    score-total(find)
points_in_period | How many points did the Otters score in the first half?
    sum-points(filter[in the first half](find[points did the Otters score]))
compare_dates | What happened second: the siege or the truce?
    spans(date-compare-gt(find[the truce], find[the siege]))
compare_counts | Who kicked more field goals, Prellow or Naskow?
    spans(count-compare-gt(find[Naskow], find[Prellow]))
compare_numbers | Which age group is smaller: 18 to 24 or 65 years of age or older?
    spans(num-compare-lt(find[65 years of age or older], find[18 to 24]))
compare_numbers | Were there more thefts in 2000 or in 2010?
    spans(num-compare-gt(find[2010], find[2000]))
compare_numbers | Were there fewer Danish or fewer Irish people?
    spans(num-compare-lt(find[Irish people], find[Danish]))
compare_numbers | Which is largest, Leeds, York or Hull?
    spans(num-compare-gt(find[Hull], num-compare-gt(find[York], find[Leeds])))
time_after | How many months after the fort was taken was the truce signed?
    month-diff(find[truce signed], find[fort was taken])
time_before | How many years before the truce did the king die?
    time-diff(find[truce], find[king die])
time_between | How many days passed between the siege and the truce?
    day-diff(find[truce], find[siege])
duration | How many years did the war last?
    time-diff-single(find[war])
yards_difference | How many yards longer was Prellow's longest field goal than his shortest?
    num-diff(find-num(find-max-num(find[Prellow's field goal])), find-num(find-min-num(find[Prellow's field goal])))
count_difference | How many fewer field goals did Prellow kick than Naskow?
    num-diff(count-num(count(find[Naskow field goals])), count-num(count(find[field goals did Prellow kick])))
yards | How many yards was the second longest TD pass of the first half?
    find-num(find-second-max-num(filter[of the first half](find[TD pass])))
total_yards | How many total yards of field goals did Prellow kick?
    sum-num(find[field goals did Prellow kick])
count_scorers | How many players scored touchdowns?
    count(project[players](find[scored touchdowns]))
count_plays | How many field goals between 30 and 40 yards were made?
    count(filter-num-le(filter-num-ge(find[field goals were made], question-num[30]), question-num[40]))
count_plays | HOW MANY second quarter touchdowns of 10 yards or more?
    count(filter-num-ge(filter[second quarter](find[touchdowns]), question-num[10]))
scorer | Which player caught the last touchdown pass of the game?
    spans(project[Which player](find-last(find[caught touchdown pass])))
percent_not | How many in percent weren't Danish?
    num-diff(implicit-num, find-num(find[Danish]))
remainder | How many of the sailors were not officers?
    num-diff(find-num(find[sailors]), find-num(find[officers]))
difference | How many more Danes were there than Poles and Finns combined?
    num-diff(find-num(find[Danes]), num-sum(find-num(find[Poles]), find-num(find[Finns])))
change | By how many did the birth rate fall from 1990 to 2000?
    num-diff(find-num(find[birth rate in 1990]), find-num(find[birth rate in 2000]))
count_over_bound | How many age groups made up less than 6%?
    count(filter-num-lt(find[age groups made up], question-num[6]))
count_named | How many cities did Orvane burn?
    count(find[cities did Orvane burn])
sum | How many people speak either Danish, Polish, or Finnish?
    num-add(num-sum(find-num(find[Danish]), find-num(find[Polish])), find-num(find[Finnish]))
number | How many soldiers did Orvane lead?
    find-num(find[soldiers did Orvane lead])
which_over_bound | Which groups are larger than 10%?
    spans(project[Which groups](filter-num-gt(find[groups], question-num[10])))
which_extreme | Which age group is the smallest?
    spans(project[Which age group](find-min-num(find[age group])))
date | When did the siege begin?
    find-date(find[siege begin])
count_over_bound | How many towns lost at most 2,774 trees?
    count(filter-num-le(find[towns lost trees], question-num[2,774]))
number | What was the average wage in 1958?
    find-num(find[average wage in 1958])
yards_difference | What is the difference between Ivo's longest and shortest field goal?
    num-diff(find-num(find-max-num(find[Ivo's field goal])), find-num(find-min-num(find[Ivo's field goal])))
span | Which two towns surrendered in May?
    spans(project[Which two towns](find[surrendered in May]))
change | How many dollars did the prize increase by in 1959 from 1946?
    num-diff(find-num(find[prize in 1959]), find-num(find[prize in 1946]))
time_between | How many years passed between the plan to take Ulm and Otto's death?
    time-diff(find[Otto's death], find[plan to take Ulm])
options_first | Did Acme or Globex open most recently?
    spans(date-compare-gt(find[Globex], find[Acme]))
ratio | Adler's fine is how many times Nordsten's?
    num-ratio(find-num(find[Adler's fine]), find-num(find[Nordsten's]))
count_named | The king was how many times married?
    count(find[times married])
mean | What was the average rainfall in the summer months?
    mean-num(find[rainfall in the summer months])
span | Which city did Orvane burn?
    spans(project[Which city](find[Orvane burn]))
"""  # noqa: E501
LINES = PROGRAMS.strip().splitlines()
CASES = [
    (*head.split(" | "), body.strip()) for head, body in zip(LINES[::2], LINES[1::2], strict=True)
]


@pytest.mark.parametrize(("kind", "question", "program"), CASES, ids=[case[0] for case in CASES])
def test_each_kind_gets_its_program(kind, question, program):
    assert by_kind(question, "A touchdown won it.") == (kind, parse(program))


def test_every_kind_has_a_case():
    assert {case[0] for case in CASES} == {kind.name for kind in kinds() if kind.program}


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("How many points did the Otters score?", "points_scored"),
        ("How many points did the Otters lead by at halftime?", "points_scored"),
        ("How many games did the Otters win against the Bears?", "season_record"),
        ("How many cars were built between 1904 and 1905?", "count_or_figure"),
        ("Who kicked the third longest field goal?", "rank_past_second"),
        ("Who scored the second to last touchdown?", "rank_past_second"),
        ("How many touchdowns were scored in the first 5 minutes?", "rank_past_second"),
        ("Which did not happen first, the siege or the treaty?", "no_direction"),
        ("Which city is the sixth largest?", "rank_past_second"),
        ("How many yards was the 10th longest field goal?", "rank_past_second"),
        ("How many people live in the cities combined?", "unnamed_parts"),
        ("How many total men died on February 10, 1756?", "unnamed_parts"),
        ("How many yards was Ivo's two longest field goals?", "rank_past_second"),
        ("Which is not larger, Leeds or York?", "no_direction"),
        ("Which city was not the largest?", "negated"),
        ("Who did not kick the longest field goal?", "negated"),
        ("How many field goals were not over 30 yards?", "negated"),
        ("Which team scored the most points?", "most_frequent"),
        ("Did the Otters win or lose?", "other_choice"),
        ("Which runner was faster, Okoro or Lind?", "other_choice"),
        ("How much faster was Okoro than Lind?", "no_known_kind"),
        ("How many points did the index gain in the third quarter?", "points_scored"),
        ("How many interceptions of drugs did customs make in 2019?", "count_or_figure"),
        ("How many pledges did Orvane make?", "count_or_figure"),
        ("How many safety inspectors does Acme employ?", "count_or_figure"),
        ("Was the siege a success?", "no_known_kind"),
    ],
)
def test_a_question_that_no_program_answers_gets_a_reason(question, reason):
    with pytest.raises(Rejected, match=reason):
        by_kind(question, "A touchdown won it.")


@pytest.mark.parametrize("filler", ["a,", "more cats than ", "or the first ", "in 1990 and "])
def test_a_question_of_the_greatest_length_is_read_or_rejected(filler):
    for opening in ("How many percent were not ", "How many more ", "Which was larger, "):
        question = (opening + filler * MAX_QUESTION_CHARS)[:MAX_QUESTION_CHARS]
        with suppress(Rejected):
            assert by_kind(question)[1].finds()


def test_the_top_of_a_fraction_is_no_bound():
    assert by_kind("How many cities had over 1/2 of the votes?")[1].shape == "count(find)"


def test_the_papers_rules_decide_the_paper_set_and_given_programs_stay():
    questions = [
        Question("first", "p", "Who scored the first touchdown?"),
        Question("new", "p", "How many days did the siege last?"),
        Question("own", "p", "How many days?", program="count(find[days])", program_rule="given"),
    ]
    paper, ours = (
        assign_programs({"p": "."}, questions, {}, rules) for rules in ("paper", "extended")
    )
    assert [q.paper_set for q in paper] == [q.paper_set for q in ours] == [True, False, False]
    assert [q.program and parse(q.program).shape for q in (*paper, *ours)] == [
        *("spans(project(find))", None, "count(find)"),
        *("spans(project(find-first(find)))", "day-diff-single(find)", "count(find)"),
    ]
    assert ours[1].reject_reason is None


@pytest.mark.parametrize(
    ("program", "given", "not_given"),
    [
        ("find-num(find)", "40", "41"),
        ("count(find)", "50", "51"),
        ("num-diff(implicit-num, find-num(find))", "87.5", "27.5"),
        ("num-diff(find-num(find), num-sum(find-num(find), find-num(find)))", "24.5", "24.6"),
        ("sum-num(find)", "55.5", "25"),
        ("time-diff(find, find)", "8", "9"),
        ("month-diff(find, find)", "95", "96"),
        ("day-diff-single(find)", "0", "1"),
        ("spans(find)", "the Danes", "Poles"),
        ("spans(num-compare-gt(find[Finns], find[Poles]))", "Poles", "Swedes"),
        ("find-date(find)", "3 May 1702", "May 1702"),
    ],
)
def test_support(program, given, not_given):
    support = Support("On 3 May 1702, 40 Danes paid 12.5 marks. They left in April 1710.")
    assert support.holds(parse(program), Answer(spans=(given,)))
    assert not support.holds(parse(program), Answer(spans=(not_given,)))


@needs_real_data
def test_the_working_sets_training_questions_are_covered_and_answerable():
    corpus = read_corpus(DROP.find(REAL_DATA, "train"), [])
    sample = set(sorted(corpus.passages)[::10])
    asked = [question for question in corpus.questions if question.passage_id in sample]
    questions = assign_programs(corpus.passages, asked, {}, "extended")
    assert sum(bool(question.program) for question in questions) > 0.6 * len(questions)
    assert answerable_shares(check_answers(corpus.passages, questions))["all"] > 90


@pytest.mark.parametrize(("high", "low"), MEASURES)
def test_both_ends_of_a_scale_are_read(high, low):
    for word, module in ((high, "find-max-num"), (low, "find-min-num")):
        assert module in by_kind(f"Which city is the {word}?")[1].shape
