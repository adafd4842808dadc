"""Training chooses among a question's searched programs."""

import random
from dataclasses import replace

import pytest
from lessons import PASSAGES, QUESTIONS, fit, objective_of

from model.core.tables import SEARCHED, Answer, Question
from model.evaluation.predict import Predictor
from model.objectives.preparation import build_examples

COUNT, FIGURE = "count(find[field goals])", "find-num(find[field goals])"


def guessed(question, *guesses):
    return replace(question, program=guesses[0], guesses=guesses, program_rule=SEARCHED)


def terms(network, *questions):
    examples, _ = build_examples(network.eval(), PASSAGES, list(questions), [])
    objective = objective_of(network)
    return {k: v.item() for k, v in objective(examples, objective.totals(examples)).items()}


def chosen(network, examples):
    likeliest = objective_of(network.eval()).with_likeliest_guesses(examples)
    return [example.question.steps[-1].module for example in likeliest]


def test_one_guess_costs_what_a_program_does(make_network):
    network = make_network()
    assert terms(network, guessed(QUESTIONS[0], COUNT)) == terms(network, QUESTIONS[0])


@pytest.mark.parametrize("guesses", [(COUNT, FIGURE), (FIGURE, COUNT)])
def test_a_guess_that_cannot_give_the_answer_is_never_taken(make_network, guesses):
    """Though its answer term would be 0: no number of the passage is 3."""
    network, others = make_network(), QUESTIONS[3:6]
    assert terms(network, guessed(QUESTIONS[0], *guesses), *others) == terms(
        network, QUESTIONS[0], *others
    )


def test_an_answer_in_words_chooses_too(make_network):
    network, question = make_network(), QUESTIONS[5]
    examples, _ = build_examples(
        network, PASSAGES, [guessed(question, FIGURE, question.program)], []
    )
    assert chosen(network, examples) == ["spans"]


def test_training_prefers_the_guess_that_explains_other_answers_too(make_network):
    """In two of the games, one field goal's yards happen to equal the number of field goals."""
    rng, passages, questions = random.Random(0), {}, []
    for game in range(8):
        yards, by_chance = rng.sample(range(20, 50), 2 + game // 4), game % 4 == 3
        yards[0] = len(yards) if by_chance else yards[0]
        passages[f"p{game}"] = " ".join(f"Prellow made a {n}-yard field goal." for n in yards)
        question = Question(f"q{game}", f"p{game}", "How many field goals?")
        question = replace(question, answer=Answer(str(len(yards))))
        questions.append(guessed(question, *[FIGURE] * by_chance, COUNT))
    network = make_network(epochs=30, head_learning_rate=1e-2)
    examples, _ = build_examples(network, passages, questions, [])
    assert chosen(network, examples) == ["count", "count", "count", "find-num"] * 2
    fit(network, examples)
    assert chosen(network, examples) == ["count"] * 8
    answers = {question.question_id: question.answer.strings for question in questions}
    assert Predictor(network, passages).answers(questions) == answers
