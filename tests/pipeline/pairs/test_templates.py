"""The extended templates."""

import random
from contextlib import suppress
from fnmatch import fnmatchcase

import pytest

from model.core.language import MODULES, Type, parse
from model.core.tables import Question
from pipeline.english.reading import by_kind
from pipeline.english.rejected import Rejected
from pipeline.pairs.templates.pairing import TEMPLATE_SETS, template_pairs
from pipeline.pairs.templates.trees import TreeTemplates

LONGEST = "find-num(find-max-num(find[field goal]))"
REPORTS = {"p": "A touchdown won it."}


def partners(text, program, siblings=False):
    question = Question("q", "p", text, program=program)
    return TreeTemplates([question], siblings, REPORTS).partners(question)


@pytest.mark.parametrize(
    "argument", ["the", "when", "did", "was", "of", "'s", "5", "a ,", "year did", "kicked the", "é"]
)
def test_scraps_of_arguments_give_legal_partners_or_none(argument):
    for shape in ("count({})", "find-date({})", "find-num({})", "find-num(find-max-num({}))"):
        written = partners("The longest?", shape.format(f"find[{argument}]"))
        assert all(parse(str(p.program)) == p.program for p in written)


@pytest.mark.parametrize(
    "module", [name for name, signature in MODULES.items() if Type.ATTENTION in signature.inputs]
)
def test_every_module_that_consumes_a_find_gives_it_a_partner(module):
    inputs = {Type.ATTENTION: "find[sieges]", Type.NUMBER: "question-num[30]"}
    program = f"{module}({', '.join(inputs[kind] for kind in MODULES[module].inputs)})"
    if MODULES[module].output is Type.ATTENTION:
        program = f"spans({program})"
    tied = {node for partner in partners("Which?", program) for node, _ in partner.ties}
    # A look-up's own question is already the plainest way to ask.
    finds = {at for at, _ in parse(program).finds()} if module != "spans" else set()
    assert finds <= tied and bool(finds) == bool(tied)


def test_a_chain_is_tied_at_every_node():
    program = (
        "find-num(find-max-num(filter-num-gt("
        "filter[in the first half](find[field goal]), question-num[30])))"
    )
    asked = "How long was the longest field goal over 30 yards in the first half?"
    assert [(p.question, p.ties) for p in partners(asked, program)] == [
        ("What were the field goals?", ((0, 0),)),
        (
            "What was the longest field goal of more than 30 yards in the first half?",
            ((1, 1), (3, 3), (4, 4)),
        ),
        (asked.replace("longest", "shortest"), ((0, 0), (1, 1), (3, 3))),
    ]


@pytest.mark.parametrize(
    ("module", "word", "opposite", "turned"),
    [
        ("find-max-num", "furthest", "closest", "find-min-num"),
        ("find-min-num", "youngest", "oldest", "find-max-num"),
        ("find-max-num", "most", "fewest", "find-min-num"),
        ("find-second-max-num", "second longest", "second shortest", "find-second-min-num"),
        ("find-first", "first", "last", "find-last"),
    ],
)
def test_superlatives_are_inverted(module, word, opposite, turned):
    form = "Who had the {} kicks in the first half?"
    *_, inversion = partners(form.format(word), f"spans(project({module}(find[kicks])))")
    assert inversion.question == form.format(opposite)
    assert inversion.program.shape == f"spans(project({turned}(find)))"


COUNT, WHO = "count(find[{}])", "spans(project(find-max-num(find[{}])))"


@pytest.mark.parametrize(
    ("program", "argument", "sibling"),
    [
        (WHO, "field goal", "How many field goals were there?"),
        (WHO, "Gould's field goal", "How many field goals did Gould have?"),
        (WHO, "threw touchdown pass", "How many touchdown passes were thrown?"),
        (WHO, "age group", "How many age groups were there?"),
        (WHO, "river", "How many rivers were there?"),
        (COUNT, "TD runs", "How many yards was the *est TD run?"),
        (COUNT, "field goals did Gould kick", "How many yards was * field goal that Gould kicked?"),
        ("sum-num(find[{}])", "field goals were made", "How many field goals were made?"),
        (COUNT, "cities", None),  # they have no size that a passage is sure to give
        (COUNT, "interceptions", None),
        (WHO, "ship", None),  # "How many ships were there?" reads a figure
        (WHO, "scored points", None),
        (WHO, "only touchdown pass", None),
        (WHO, "common", None),
        (COUNT, "difference in the yards of the TD passes", None),
        (WHO, "country had number of exports", None),
        ("find-num(find[{}])", "households", None),
    ],
)
def test_siblings(program, argument, sibling):
    written, without = (partners("Which?", program.format(argument), on) for on in (True, False))
    assert written[bool(sibling) :] == without
    if sibling:
        assert fnmatchcase(written[0].question, sibling) and written[0].ties == ((0, 0),)
        assert (written[0].program.module == "count") == (program != COUNT)


def test_siblings_are_in_the_default_templates_alone(project):
    def has_siblings(*flags):
        if flags:
            project.build("--sources", "template", *flags)
        return "sibling" in {pair.kind for pair in project.version().pairs()}

    assert has_siblings()
    assert not has_siblings("--TemplatePairs-siblings", "false")
    assert not has_siblings("--TemplatePairs-templates", "paper")
    assert not has_siblings("--TemplatePairs-types", "max,min")


def test_questions_that_mean_the_same_share_their_hubs():
    programs = {
        "count": "count(find[Field Goals were kicked])",
        "yards": LONGEST,
        "who": "spans(project(find-max-num(find[the FG])))",
        "other": "count(find[Gould's field goals])",
    }
    questions = [Question(key, "p", key, program=program) for key, program in programs.items()]
    askers = {}
    for pair in template_pairs(questions, siblings=False, passages=REPORTS).pairs:
        askers.setdefault(pair.partner_id, []).append(pair.question_id)
    assert sorted(askers.values()) == [["count", "yards", "who"], ["other"], ["yards", "who"]]


@pytest.mark.parametrize("templates", TEMPLATE_SETS)
def test_types_choose_the_questions_that_get_partners_but_not_the_probes(templates):
    programs = {"max": LONGEST, "min": LONGEST.replace("max", "min"), "count": "count(find[runs])"}
    questions = [
        Question(f"{key} {split}", split, "?", split, program=program)
        for key, program in programs.items()
        for split in ("train", "test")
    ]
    every = template_pairs(questions, templates, siblings=False)
    some = template_pairs(questions, templates, ["max", "min"], siblings=False)
    assert some.pairs == [pair for pair in every.pairs if pair.question_id != "count train"]
    assert len(some.pairs) < len(every.pairs) and some.probes == every.probes
    assert {probe.question_id for probe in some.probes} == {f"{key} test" for key in programs}


@pytest.mark.parametrize("templates", TEMPLATE_SETS)
def test_an_inversion_needs_its_own_type_to_be_chosen_too(templates):
    asked = [Question("q", "p", "How long was the longest field goal?", "train", program=LONGEST)]

    def kinds(*types):
        return {pair.kind for pair in template_pairs(asked, templates, types, siblings=False).pairs}

    assert "inversion" in kinds("max", "min")
    assert kinds("max", "count") == kinds("max", "min") - {"inversion"} != set()


HUBS = """
Which was founded first, Varnholm or Tolna? | When was Tolna founded? | When was Varnholm founded?
Who died later, Aldric or Berengar? | When did Berengar die? | When did Aldric die?
Which port did the fleet leave later, Ems or Ulm? | When did the fleet leave Ulm? | When did the fleet leave Ems?
How many regions had more than 3 million sheep? | Which regions had more than 3 million sheep?
Which towns had over 700 births? | How many towns had over 700 births?
How many more people voted for Orr than for Nash? | How many people voted for Orr? | How many people voted for Nash?
How many fewer tons were shipped in 1890 than in 1880? | How many tons were shipped in 1880? | How many tons were shipped in 1890?
How many more men did the Danes lose than the Swedes? | How many men did the Danes lose? | How many men did the Swedes lose?
How many more Reds than Whites were killed? | How many Reds were killed? | How many Whites were killed?
How many more people drove alone than walked? | How many people drove alone? | How many people walked?
How many percent of people were not Irish? | How many percent of people were Irish?
How many percent did not speak Danish or Dutch? | How many percent spoke Danish? | How many percent spoke Dutch?
Which age group is larger: 18 to 24 or under 18? | How many people were under 18? | How many people were aged 18 to 24?
Were there more thefts in 2000 or in 2010? | How many thefts were there in 2010? | How many thefts were there in 2000?
Which city had the higher birth rate, Ems or Ulm? | What birth rate did Ulm have? | What birth rate did Ems have?
Who kicked more field goals, Ivo or Gus? | How many field goals did Gus kick? | How many field goals did Ivo kick?
How many years passed between the riots and Aldric fleeing to Tolna? | When did Aldric flee to Tolna? | When were the riots?
How many years did the blockade last? | When was the blockade?
How many years longer was the life expectancy for men than for women in 1900? | What was the life expectancy for men in 1900? | What was the life expectancy for women in 1900?
How many more men were wounded than killed? | How many men were wounded? | How many men were killed?
Which fort was longer, Ems or Ulm? | How long was Ulm? | How long was Ems?
Who sailed first, Juan de Ayolas or Otto? | When did Otto sail? | When did Juan de Ayolas sail?
Which had the largest, Ems or Ulm? | Which had the smallest, Ems or Ulm?
"""  # noqa: E501


@pytest.mark.parametrize("case", HUBS.strip().splitlines())
def test_partners_borrow_the_words_that_an_argument_lacks(case):
    question, *expected = case.split(" | ")
    assert [p.question for p in partners(question, str(by_kind(question)[1]))] == expected


@pytest.mark.parametrize(
    ("question", "program", "last"),
    [
        (
            "How many more people voted for Orr than for Nash?",
            "num-diff(find-num(find[people voted for Orr]), find-num(find[for Nash]))",
            "How many people voted for Nash?",
        ),
        (
            "How long was the third longest field goal?",
            "find-num(find[third longest field goal])",
            "How many yards was the third longest field goal?",
        ),
    ],
)
def test_a_given_program_gets_whole_partners_too(question, program, last):
    assert partners(question, program)[-1].question == last


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        ("count(find[the score change coming out])", "broken_phrase"),
        ("find-date(find[Aldric])", "no_event"),
        ("find-num(find[Tolna])", "no_quantity"),
    ],
)
def test_no_partner_is_better_than_a_broken_one(program, reason):
    pairing = template_pairs([Question("q", "p", "How many?", program=program)])
    assert pairing.pairs == pairing.partners == []
    assert [(row.question_id, row.reason) for row in pairing.refused] == [("q", reason)]


@pytest.mark.parametrize(
    "asked",
    [
        (
            "How many men were either executed or freed?",
            "How many years after the war was he executed?",
        ),
        ("Who died first, Aldric or Otto?", "Who ruled first, Aldric or Otto?"),
        ("How many men were either killed or hurt?", "How many cooks were either killed or hurt?"),
        ("How many percent are not families?", "How many more families are there than pets?"),
    ],
)
def test_a_hub_never_joins_different_things(asked):
    questions = [Question(text, "p", text, program=str(by_kind(text)[1])) for text in asked]
    templates = TreeTemplates(questions, siblings=False)
    ours, theirs = ({p.question for p in templates.partners(q)} for q in questions)
    assert ours and theirs and ours.isdisjoint(theirs)


def test_scrambled_questions_give_legal_partners_or_none():
    rng, asked = random.Random(0), [case.split(" | ")[0] for case in HUBS.strip().splitlines()]
    vocabulary, written = " ".join([*asked, "'s ( [ * , not either did"]).split(), 0
    for _ in range(500):
        said = rng.choice(asked).split()
        at = rng.randrange(1, len(said))
        said[at : at + rng.randrange(3)] = rng.choices(vocabulary, k=rng.choice([0, 1, 2, 40]))
        with suppress(Rejected):
            for partner in partners(text := " ".join(said), str(by_kind(text)[1])):
                written += 1
                assert parse(str(partner.program)) == partner.program
    assert written > 100
