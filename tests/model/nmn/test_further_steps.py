"""Scores, owners, the top n and quotients: exact where their inputs are sure, and learnable."""

import pytest
import torch
from lessons import fit
from plain_executor import PlainExecutor
from test_network import answer, run_all, sure_of

from model.core.language import Type, parse
from model.core.tables import Answer, Question
from model.encoding.packing import Item
from model.evaluation.predict import Predictor
from model.objectives.preparation import build_examples

GAME = (
    "Ivo Prellow made a 33-yard field goal for a 3-0 lead. Naskow made a 49-yard field goal. "
    "Ruskerby had a 7-yard run. Later Prellow made a 20-yard field goal, and they won 13-3. "
    "They improved to 4-3."
)
TWO = "(find-num(find), find-num(find))"


@pytest.mark.parametrize("preset", ["quick", "paper"])
@pytest.mark.parametrize(
    "program",
    [
        "score-margin(find)",
        "score-total(find)",
        "sum-points(find)",
        "mean-num(find)",
        f"num-ratio{TWO}",
        f"percent-rise{TWO}",
        f"percent-fall{TWO}",
        "spans(find-most-frequent(find))",
        "spans(find-least-frequent(find))",
        "spans(filter-top-num(find, question-num))",
        "spans(filter-bottom-num(find, question-num))",
    ],
)
@torch.no_grad()
def test_each_agrees_with_the_plain_executor(make_network, monkeypatch, preset, program):
    monkeypatch.setattr("model.nmn.exact.symbolic.MOST_OUTCOMES", 10**6)
    network, program = make_network(preset, score_scale=1).eval(), parse(program)
    if "FewMembers" in network.neural_modules.find:  # so that the sets are far from empty
        network.neural_modules.find["FewMembers"].bias.fill_(-3)
    question = network.featurize.question("Which two or three goals?")
    items = [Item(network.featurize.passage(text), question) for text in (GAME, GAME * 2)]
    at = -2 if program.type is Type.SPANS else -1
    fast = run_all(network, items, [program] * 2)[0][at]
    slow = PlainExecutor(network, items[0]).run(program)[at]
    if program.type is Type.SPANS:
        torch.testing.assert_close(fast[0, : len(slow)].exp(), slow, atol=1e-6, rtol=2e-3)
        return
    found = {code: fast.log_probability(torch.tensor([code])).exp().item() for code in slow}
    assert len(found) > 1
    assert found == pytest.approx({code: float(p) for code, p in slow.items()}, rel=2e-3, abs=1e-7)


@pytest.mark.parametrize(
    ("program", "passage", "first", "second", "result"),
    [
        ("score-margin(find)", GAME, "won", "", "10"),
        ("score-margin(find)", GAME, "improved", "", "10"),  # 4-3 is no score
        ("score-total(find)", GAME, "lead", "", "3"),
        ("sum-points(find)", GAME, r"\d+-yard", "", "16"),
        ("sum-points(find)", GAME, "Nobody", "", "0"),
        ("mean-num(find)", "They had 33, 49 and 21.", r"\d+", "", "34.33"),
        (f"num-ratio{TWO}", "It had 1 car and 8 buses.", "1", "8", "0.13"),
        (f"percent-rise{TWO}", "It went from 38 to 51.", "51", "38", "34.21"),
        (f"percent-rise{TWO}", "It went from 80 to 60.", "60", "80", "-25"),
        (f"percent-of{TWO}", "Of 80 cars, 30 were red.", "30", "80", "37.5"),
        (f"percent-fall{TWO}", "It went from 80 to 60.", "60", "80", "25"),
        (
            f"percent-rise{TWO}",
            "It was 20,000,000,000,000, then 30,000,000,000,000.",
            "30",
            "20",
            "50",
        ),
        ("spans(find-most-frequent(find))", GAME, "Prellow|Naskow", "", "Prellow"),
        ("spans(find-least-frequent(find))", GAME, "Ivo|Prellow|Naskow", "", "Naskow"),
        ("sum-num(filter-top-num(find, question-num))", GAME, r"\d+-yard", "", "82"),
        ("sum-num(filter-bottom-num(find, question-num))", GAME, r"\d+-yard", "", "27"),
    ],
)
def test_sure_inputs_give_the_exact_result(
    make_network, monkeypatch, program, passage, first, second, result
):
    network = sure_of(make_network(whole_spans=False), monkeypatch, passage, first, second)
    assert answer(network, passage, "Which two?", program).answer == (result,)


@pytest.mark.parametrize(
    ("program", "passage", "reason"),
    [
        ("score-total(find)", "They fell to 4-3 in 1990-91.", "needs a score"),
        ("sum-points(find)", "They won 13-3.", "needs football's scoring plays"),
        (f"num-ratio{TWO}", "It had 0 cars and 0 buses.", "allow no result"),
    ],
)
def test_what_cannot_be_computed_gives_no_answer(make_network, program, passage, reason):
    prediction = answer(make_network(), passage, "How many?", program)
    assert prediction.answer == ("",) and reason in prediction.reason


def test_they_are_learned_from_answers_alone(make_network):
    passages = {"game": GAME, "firm": "Profit was 38 in May and 51 in June."}
    change = "percent-rise(find-num(find[June]), find-num(find[May]))"
    lessons = [
        ("game", "By how much had they won?", "score-margin(find[won])", "10"),
        ("game", "What points made the lead?", "score-total(find[lead])", "3"),
        ("game", "Points from field goals?", "sum-points(find[field goals])", "9"),
        (
            "game",
            "Who made most?",
            "spans(find-most-frequent(project[Who](find[made])))",
            "Prellow",
        ),
        ("firm", "What percent from May to June?", change, "34.2"),  # one decimal, and not two
        ("firm", "The mean profit?", "mean-num(find[profit])", "44.5"),
    ]
    questions = [
        Question(text, passage, text, program=program, answer=Answer(spans=(gold,)))
        for passage, text, program, gold in lessons
    ]
    network = make_network(epochs=80)
    fit(network, build_examples(network, passages, questions, [])[0])
    answers = Predictor(network, passages).answers(questions)
    assert answers == {text: (gold,) for _, text, _, gold in lessons}
