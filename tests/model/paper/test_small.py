"""The parts of `paper-small`."""

import pytest
import torch
from lessons import PAIRS, PASSAGES, QUESTIONS, fit, objective_of

from model.core.language import parse
from model.evaluation.predict import Predictor
from model.nmn.exact.attention import Distribution
from model.objectives.preparation import build_examples
from model.paper.small import ShapeCounter

ON_GOALS = [QUESTIONS[at] for at in (0, 3, 4)]  # their count, the longest and the shortest


def test_a_count_is_the_number_of_equal_peaks(make_network):
    counter = make_network("paper-small").neural_modules.counter
    chances = torch.tensor([[1, 0, 0, 0], [1, 0, 1, 1], [97, 1, 1, 1]]) + 1e-9
    shape = Distribution((chances / chances.sum(1, keepdim=True)).log(), chances > 0)
    assert isinstance(counter, ShapeCounter)
    assert counter.size(None, shape).tolist() == pytest.approx([1, 3, 1.18], abs=0.01)


def test_it_learns_counts_and_extremes_from_answers_with_all_weight_on_numbers(make_network):
    network = make_network("paper-small", epochs=60, head_learning_rate=3e-3)
    fit(network, build_examples(network, PASSAGES, ON_GOALS, [])[0])
    predictor = Predictor(network, PASSAGES)
    assert list(predictor.answers(ON_GOALS).values()) == [("3",), ("49",), ("20",)]
    [run] = predictor.inspect([("game", ON_GOALS[0].question, parse(ON_GOALS[0].program))])
    places = [number.position for number in run.item.passage.numbers]
    assert run.steps[0].output.exp()[places].sum().item() == pytest.approx(1)


def test_a_tie_is_not_divided_by_the_passages_length(make_network):
    network = make_network("paper-small").eval()
    examples, _ = build_examples(network, PASSAGES, ON_GOALS, PAIRS)
    objective = objective_of(network)
    full = objective(examples, objective.totals(examples))["paired"].item()
    objective.terms["paired"].per_wordpiece = True
    divided = objective(examples, objective.totals(examples))["paired"].item()
    assert full / divided == pytest.approx(len(examples[0].item.passage))


@pytest.mark.parametrize(
    ("period", "kept"),
    [
        ("in the 2nd quarter", ["20", "30"]),
        ("in the first-half", ["10", "20", "30"]),
        ("in the second half", ["40"]),
        ("in overtime", ["50"]),
        ("by Ivo", ["10", "20", "30", "40", "50"]),
    ],
)
def test_the_filter_keeps_the_period_that_is_named(make_network, period, kept):
    report = (
        "Ivo hit from 10 in the first quarter. In the second quarter he hit from 20. Then from 30. "
        "In the third quarter he hit from 40. He won in overtime from 50."
    )
    request = "p", f"How many kicks {period}?", parse("count(filter(find))")
    [run] = Predictor(make_network("paper-small"), {"p": report}).inspect([request])
    passage, passed = run.item.passage, run.steps[1].output.exp()
    likely = [number.position for number in passage.numbers if passed[number.position] > 1e-4]
    assert [report[slice(*passage.words[at])] for at in likely] == kept


def test_a_first_sentence_keeps_its_period_beside_a_longer_passage(make_network):
    report = "Ivo hit from 10 in the first quarter. In the third quarter he hit from 40."
    asked = "How many kicks in the first quarter?", parse("count(filter(find))")
    predictor = Predictor(make_network("paper-small"), {"p": report, "long": f"{report} " * 2})
    run, _ = predictor.inspect([("p", *asked), ("long", *asked)])
    assert run.steps[1].output.exp()[run.item.passage.numbers[0].position] > 0.99
