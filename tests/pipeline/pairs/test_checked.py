import json

import pytest
from helpers import built

from model.core.language import parse
from model.core.tables import Answer, Question
from pipeline.english.reading import by_kind
from pipeline.pairs.checked import Reading, checked_pairs, operand_partners, queries
from pipeline.pairs.templates.pairing import template_pairs

PASSAGE = "Varnholm was founded in 1410 and Tolna in 1450. It had 90 ships, 60 carts and 30 mules."
DIFFERENCE = "How many more ships were there than carts?"
COMPARISON = "Which was founded first, Varnholm or Tolna?"


def check(text, answer, *guesses, threshold=0.01, passage=PASSAGE):
    """The partners' answers. `guesses` holds {text: chance} for each `find`."""
    program = by_kind(text)[1]
    question = Question("q", "p", text, program=str(program), answer=answer)
    written = template_pairs([question])
    templates = operand_partners(written.pairs, written.partners)
    readings = [
        Reading("p", "q", node, passage.index(span), passage.index(span) + len(span), chance)
        for node, own in zip(queries(question, templates), guesses, strict=True)
        for span, chance in own.items()
    ]
    pairing, _ = checked_pairs({"p": passage}, [question], templates, readings, threshold)
    assert [q.question_id for q in pairing.partners] == [pair.partner_id for pair in pairing.pairs]
    return [partner.answer.strings[0] for partner in pairing.partners]


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ({"90 ships": 0.9}, {"60": 0.9}, ["90", "60"]),
        ({"90": 0.9}, {"30": 0.6, "60": 0.3}, ["90", "60"]),  # the answer corrects the reader
        ({"90": 0.5, "60": 0.4}, {"60": 0.5, "30": 0.4}, ["90", "60"]),  # the likelier of two
        ({"90": 0.9}, {"30": 0.9}, []),
        ({"60": 0.9}, {"90": 0.9}, []),  # the wrong way round
        ({"90": 0.9}, {"60": 0.001}, []),
        ({"90": 0.9}, {"carts": 0.9}, []),
    ],
)
def test_operands_are_kept_only_if_they_give_the_gold_difference(first, second, kept):
    assert check(DIFFERENCE, Answer("30"), first, second) == kept


def test_a_tiny_difference_is_checked_as_exactly_as_a_large_one():
    passage = "The rates were 0.000009, 0.000005 and 0.000001."
    guesses = {"0.000009": 0.9}, {"0.000001": 0.6, "0.000005": 0.3}
    kept = check(DIFFERENCE, Answer("0.000004"), *guesses, passage=passage)
    assert kept == ["0.000009", "0.000005"]


def test_a_gold_answer_may_leave_out_its_scale():
    passage, guesses = "They had 9 million and 6 million.", ({"9 million": 0.9}, {"6 million": 0.9})
    assert check(DIFFERENCE, Answer("3"), *guesses, passage=passage) == ["9000000", "6000000"]
    assert check(DIFFERENCE, Answer("4"), *guesses, passage=passage) == []


def test_a_comparison_is_checked_by_its_winner_and_gets_no_second_try():
    gold, tolna = Answer(spans=("Varnholm",)), {"1450": 0.9}  # the program's first option
    assert check(COMPARISON, gold, tolna, {"1410": 0.9}) == ["1450", "1410"]
    assert check(COMPARISON, gold, tolna, {"1450": 0.6, "1410": 0.3}) == []
    assert check(COMPARISON, Answer(spans=("Tolna",)), tolna, {"1410": 0.9}) == []


def test_the_source_answers_training_partners_and_a_threshold_reads_nothing_again(project):
    extra = f"[CheckedAnswers]\nreader = {project.models / 'reader'}\nshards = 2\n"
    project.configure("template,checked", extra)
    project.build("--CheckedPairs-threshold", "0")
    version = project.version()
    by_id = {question.question_id: question for question in version.questions()}
    pairs = [pair for pair in version.pairs() if pair.source != "template"]
    assert {pair.source for pair in pairs} == {"checked"}
    for pair in pairs:
        assert by_id[pair.partner_id].answer.strings
        assert by_id[pair.question_id].split == "train"
        nodes = list(parse(by_id[pair.partner_id].program).post_order())
        assert nodes[pair.partner_node].module == "find"
    first = next(pair for pair in pairs if pair.source == "checked")
    veto = {"question_id": first.question_id, "partner_id": first.partner_id, "veto": True}
    (project.path / "fix.jsonl").write_text(json.dumps(veto))
    project.build("--CheckedPairs-threshold", "0", "--Corrections-path", "fix.jsonl")
    assert project.version().manifest["corrections"]["vetoed"] == 2  # and its template
    assert built(project.build("--CheckedPairs-threshold", "1")) == {"CheckedPairs"}
    assert not any(pair.source == "checked" for pair in project.version().pairs())
