"""The baseline's tensor code against enumeration, and the baseline on the shared trainer."""

import json
import math
from dataclasses import replace
from functools import partial
from itertools import product

import pytest
import torch
from helpers import MODEL, on_two_processes
from lessons import fit, objective_of

from model.cli import main
from model.core.metric import score
from model.core.tables import Answer, Question
from model.encoding.codes import SCALE
from model.encoding.packing import Item
from model.evaluation.predict import Predictor
from model.mtmsn.derivations import FACTORS, derive
from model.mtmsn.heads import ARITHMETIC, COUNT, NEGATION, SPAN, sign_beam
from model.objectives.examples import Totals
from model.objectives.preparation import build_examples
from model.runs import Run

PASSAGES = {
    "game": "The home team kicked a 45 yard goal, a 20 yard goal and a 20 yard pass in 3 quarters.",
    "town": "In the town 30 percent of the people were farmers and 2 percent were not.",
    "none": "The king died before the war ended.",
}
ASKED = [
    ("game", "How many yards were the goals?", Answer("65")),
    ("game", "How many goals were kicked?", Answer("2")),
    ("game", "How many yards was the pass?", Answer("20")),
    ("game", "How many yards longer was the first than the rest?", Answer("5")),
    ("town", "How many percent were not farmers?", Answer("70")),
    ("town", "What did the passage name?", Answer(spans=("town", "farmers"))),
    ("none", "What happened first, the death or the peace?", Answer(spans=("death",))),
    ("none", "Who died, the king or the queen?", Answer(spans=("king",))),
]
QUESTIONS = [
    Question(f"q{at}", passage, text, program="count(find)", answer=answer)
    for at, (passage, text, answer) in enumerate(ASKED)
]


@pytest.fixture
def make_baseline(make_network):
    return partial(make_network, model="mtmsn")


def item_of(network, question):
    passage = network.featurize.passage(PASSAGES[question.passage_id])
    return Item(passage, network.featurize.question(question.question))


def examples_of(network, questions):
    """Even those whose answer stands in the question alone, which the trainer leaves out."""
    usable = [replace(q, answer=Answer("1")) for q in questions]
    examples, _ = build_examples(network, PASSAGES, usable, [])
    pairs = zip(examples, questions, strict=True)
    return [replace(e, question=replace(e.question, answer=q.answer)) for e, q in pairs]


def enumerated_probability(network, question):
    """Of the answer, by trying everything that each head could say about this question alone."""
    item, answer = item_of(network, question), question.answer
    scores = network.heads(network.encode([item]))
    kinds, span_counts, starts, ends, signs, negated, counts = (
        part[0].exp().tolist() for part in scores[:7]
    )
    values = [mention.code / SCALE for mention in item.passage.numbers]
    total = sum(kinds[COUNT] * p for count, p in enumerate(counts) if count == answer.value)
    for choice in product(range(3), repeat=len(values)):
        value = sum(FACTORS[sign] * number for sign, number in zip(choice, values, strict=True))
        if value == answer.value and 1 <= sum(map(bool, choice)) <= 3:
            total += kinds[ARITHMETIC] * math.prod(signs[at][s] for at, s in enumerate(choice))
    for chosen, number in enumerate(values):
        if 100 - number == answer.value:
            flags = (negated[at][at == chosen] for at in range(len(values)))
            total += kinds[NEGATION] * math.prod(flags)
    spans = dict.fromkeys(answer.strings, 0)
    for offset, pieces in ((0, item.question), (len(item.question), item.passage)):
        for first, last in product(range(len(pieces)), repeat=2):
            place = pieces.offsets[first][0], pieces.offsets[last][1]
            whole_words = place == (pieces.words[first][0], pieces.words[last][1])
            if whole_words and pieces.text[slice(*place)] in answer.strings:
                spans[pieces.text[slice(*place)]] += starts[offset + first] * ends[offset + last]
    return total + kinds[SPAN] * span_counts[len(spans) - 1] * math.prod(spans.values())


@pytest.mark.parametrize("encoding", ["shared", "joint"])
def test_the_batched_likelihood_is_the_sum_over_all_derivations(make_baseline, encoding):
    network = make_baseline(encoding=encoding)
    examples = examples_of(network, QUESTIONS)
    objective = objective_of(network)
    expected = [-math.log(enumerated_probability(network, question)) for question in QUESTIONS]
    together = objective(examples, Totals.of(examples))
    alone = [objective([example], Totals.of([example])) for example in examples]
    assert [terms["answer"].item() for terms in alone] == pytest.approx(expected, rel=1e-4)
    for name, loss in together.items():
        assert loss.item() * len(alone) == pytest.approx(sum(t[name].item() for t in alone), 1e-4)


def test_an_answer_that_no_head_can_give_adds_nothing(make_baseline):
    network = make_baseline()
    questions = [Question("q", "none", "How many?", program="count(find)", answer=Answer("977"))]
    examples = examples_of(network, questions)
    assert not derive(examples[0].question.item, questions[0].answer).expressions
    loss = sum(objective_of(network)(examples, Totals.of(examples)).values())
    loss.backward()
    assert loss == 0 and not any(w.grad.any() for w in network.parameters() if w.grad is not None)


def test_the_beam_holds_the_likeliest_expressions():
    signs = (2 * torch.randn(6, 8, 3, generator=torch.Generator().manual_seed(0))).log_softmax(-1)
    candidates, log_p = sign_beam(signs)
    every = torch.tensor([c for c in product(range(3), repeat=8) if 1 <= 8 - c.count(0) <= 4])
    best, index = signs[:, torch.arange(8), every].sum(-1).topk(3)
    torch.testing.assert_close(log_p, best)
    assert torch.equal(candidates, every[index])


def test_it_learns_every_type_of_answer(make_baseline):
    network = make_baseline(encoding="joint", epochs=120, head_learning_rate=0.005)
    examples = examples_of(network, QUESTIONS)
    fit(network, examples)
    blind = [Question(q.question_id, q.passage_id, q.question) for q in QUESTIONS]
    predictor = Predictor(network, PASSAGES)
    answers = predictor.answers(blind)
    assert score(QUESTIONS, answers).em == 100, answers
    assert all(predictor.answers([q]).items() <= answers.items() for q in blind)
    assert {prediction.program for prediction in predictor.predict(blind)} == {None}


def test_it_trains_on_the_module_networks_questions_on_two_processes_too(
    built_project, models, tmp_path, capsys
):
    def arguments(name, model):
        version = ("--artifact", built_project.version().path, "--encoder", models / "bert")
        settings = ("--max-steps", 3, "--set", f"model={model}", "precision=fp32", "reader=none")
        return list(map(str, ("train", *version, "--out", tmp_path / name, *settings)))

    assert main(arguments("nmn", "nmn")) == main(arguments("one", "mtmsn")) == 0
    modular, baseline = (Run.open(tmp_path / name).record["data"] for name in ("nmn", "one"))
    assert baseline["questions"] == modular["questions"] and not baseline["pairs"]
    capsys.readouterr()
    assert main(["evaluate", str(tmp_path / "one"), "--json"]) == 0
    best = Run.open(tmp_path / "one").record["result"]["best_f1"]
    assert json.loads(capsys.readouterr().out)["f1"] == best

    on_two_processes(*MODEL, *arguments("two", "mtmsn"))
    one, two = (
        [json.loads(line)["loss"] for line in (tmp_path / name / "metrics.jsonl").open()]
        for name in ("one", "two")
    )
    assert two == pytest.approx(one, rel=1e-3)
