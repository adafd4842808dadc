import math
from dataclasses import replace

import pytest
from lessons import PAIRS, PASSAGES, QUESTIONS, fit, objective_of

from model.core.errors import InputError
from model.core.tables import Answer, AnswerDate, Question
from model.evaluation.predict import Predictor
from model.objectives.examples import Totals
from model.objectives.preparation import build_examples


def terms_of(network, questions, pairs):
    examples = build_examples(network.eval(), PASSAGES, questions, pairs)[0][:1]
    return {k: v.item() for k, v in objective_of(network)(examples, Totals.of(examples)).items()}


def test_a_partner_adds_only_the_paired_loss_unless_asked(make_network):
    def terms(pairs, **changes):
        return terms_of(make_network("paper", **changes), QUESTIONS, pairs)

    alone, paired, supervised = terms([]), terms(PAIRS), terms(PAIRS, supervise_partners=True)
    assert paired["paired"] > alone["paired"] == 0
    assert paired | {"paired": 0} == pytest.approx(alone, rel=1e-4)
    assert supervised["program"] > paired["program"] and supervised["answer"] > paired["answer"]


def test_a_damped_tie_costs_the_logarithm_of_its_loss(make_network):
    pieces = len(make_network().featurize.passage(PASSAGES["game"]).offsets)
    damped, plain = (
        terms_of(make_network(damp_ties=damp, pair_weight=pieces), QUESTIONS, PAIRS)["paired"]
        for damp in (True, False)
    )
    assert plain > damped == pytest.approx(math.log1p(plain), rel=1e-4)


def test_a_partner_teaches_the_parser_but_brings_no_answer(make_network):
    alone, paired = (terms_of(make_network(), QUESTIONS, pairs) for pairs in ([], PAIRS))
    theirs = terms_of(make_network(), QUESTIONS[3:], [])
    for term in ("program", "argument"):
        assert paired[term] == pytest.approx(alone[term] + theirs[term], rel=1e-4)
    assert paired["answer"] == pytest.approx(alone["answer"], rel=1e-4)


@pytest.mark.parametrize(("opening", "taught"), [("Who threw", False), ("Name the", True)])
def test_a_hub_teaches_no_program_that_real_questions_contradict(make_network, opening, taught):
    real = replace(
        QUESTIONS[0], question="Who kicked field goals?", answer=Answer(spans=("Naskow",))
    )
    real = replace(real, program="spans(project(find[field goals]))")
    hub = replace(QUESTIONS[3], question=f"{opening} field goals?", origin="template")
    hub = replace(hub, program="spans(find[field goals])", answer=Answer())
    alone, paired = (terms_of(make_network(), [real, hub], pairs) for pairs in ([], PAIRS))
    assert (paired["program"] != pytest.approx(alone["program"], rel=1e-4)) == taught
    assert paired["argument"] > alone["argument"] and paired["paired"] > 0


def test_a_question_without_an_answer_trains_the_parser_and_keeps_its_ties(make_network):
    questions = [replace(QUESTIONS[0], answer=Answer()), *QUESTIONS[1:]]
    answered, unanswered = (terms_of(make_network(), qs, PAIRS) for qs in (QUESTIONS, questions))
    assert unanswered == pytest.approx(answered | {"answer": 0}) and unanswered["paired"] > 0
    for changes, kept in (({}, 13), ({"keep_unanswered": False}, 12), ({"model": "mtmsn"}, 12)):
        examples, counts = build_examples(make_network(**changes), PASSAGES, questions, PAIRS)
        assert (len(examples), counts["questions_without_usable_answer"]) == (kept, 1)


def test_a_tie_carries_the_size_of_a_set_to_a_count(make_network):
    """The count has no answer, and can learn only from the longest's and shortest's `find`."""
    passages = {"game": "Prellow made a 33-yard field goal. Naskow made a 49-yard field goal. "}
    passages["game"] += "Ruskerby had a 7-yard run. Naskow had a 54-yard run."
    count, longest, shortest = QUESTIONS[0], QUESTIONS[3], QUESTIONS[4]
    questions = [replace(count, answer=Answer()), longest, replace(shortest, answer=Answer("33"))]
    pairs = [*PAIRS, replace(PAIRS[0], partner_id="4")]
    network = make_network(epochs=100, learning_rate=3e-3, head_learning_rate=1e-2, pair_weight=50)
    examples, _ = build_examples(network, passages, questions, pairs)
    fit(network, examples)
    assert Predictor(network, passages).answers([count]) == {"0": ("2",)}


def test_date_answers_supervise_find_date(make_network):
    answer = Answer(date=AnswerDate("3", "May", "1702"))
    question = Question("q", "war", "When?", program="find-date(find)", answer=answer)
    [example], _ = build_examples(make_network(), PASSAGES, [question], [])
    assert example.question.answer_code[0] == example.question.item.passage.dates[0].code


def test_pretraining_teaches_the_span_gru(make_network):
    network = make_network("paper", count_pretraining_steps=2, span_pretraining_epochs=250)
    examples, _ = build_examples(network, PASSAGES, QUESTIONS, [])
    accuracies = objective_of(network).pretrain(examples, quiet=True)
    assert accuracies.keys() == {"count", "spans"}
    assert accuracies["spans"] > 0.8


def test_each_agreement_gives_its_own_paired_term(make_network):
    names = ("symmetric_kl", "jensen_shannon", "squared_error", "cosine_distance")
    by_name = {n: terms_of(make_network("paper", agreement=n), QUESTIONS, PAIRS) for n in names}
    assert len({terms["paired"] for terms in by_name.values()}) == len(names)
    assert len({terms["answer"] for terms in by_name.values()}) == 1
    by_path = make_network("paper", agreement="model.paired:jensen_shannon")
    assert terms_of(by_path, QUESTIONS, PAIRS) == by_name["jensen_shannon"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("jensen-shannon", "did you mean 'jensen_shannon'"),
        ("nowhere:f", "No module named 'nowhere'"),
        ("model.paired:nothing", "no attribute 'nothing'"),
        ("math:sqrt", "cannot be used"),
        ("torch:addcmul", r"a loss for each row, not \[2, 3\]"),
    ],
)
def test_an_agreement_that_cannot_work_is_refused_before_training(make_network, name, message):
    with pytest.raises(InputError, match=message):
        objective_of(make_network(agreement=name))
