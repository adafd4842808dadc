"""From tag logits to the spans of an answer."""

import pytest
import torch
from lessons import fit

from model.core.tables import Answer, Question
from model.evaluation.predict import Predictor
from model.nmn.execution.answers import peak_spans
from model.objectives.preparation import build_examples

TEXT = "Ivo Prellow, Gus Naskow and Tam scored. Then Prellow fell."


@pytest.mark.parametrize(
    ("heights", "several", "answer"),
    [
        ({"Ivo": -1, "Ivo Prellow": -2}, False, ("Ivo Prellow",)),
        ({"Ivo Prellow,": 2, "Tam": 1}, False, ("Ivo Prellow",)),
        ({"Ivo Prellow": 2, "Tam": -5}, True, ("Ivo Prellow", "Tam")),
        ({"Ivo Prellow, Gus Naskow and Tam": 2}, True, ("Ivo Prellow", "Gus Naskow", "Tam")),
        ({"Ivo Prellow": 3, "Tam": 1, "fell": -1}, True, ("Ivo Prellow", "Tam")),
        ({"Ivo Prellow": 3, "Prellow fell": 2, "fell": -9, "Tam": 1}, True, ("Ivo Prellow", "Tam")),
        ({".": 9, "Tam": 1}, False, ("Tam",)),
    ],
)
def test_spans_grow_from_peaks(make_network, heights, several, answer):
    passage = make_network().featurize.passage(TEXT)
    logits = torch.full([len(passage) + 3], -20.0)
    for text, height in heights.items():
        logits[passage.covering((TEXT.index(text), TEXT.index(text) + len(text)))] = height
    found = peak_spans(logits, passage, several)
    assert tuple(found) == tuple(TEXT[start:end] for start, end in found.values()) == answer


def test_the_question_decides_between_one_span_and_several(make_network):
    passages = {"p": "Prellow made a field goal. Naskow made a field goal. Then it rained."}
    program = "spans(project[Who](find[field goal]))"
    questions = [
        Question(str(at), "p", text, program=program, answer=Answer(spans=spans))
        for at, (text, spans) in enumerate(
            [
                ("Who made the first field goal?", ("Prellow",)),
                ("Which players made a field goal?", ("Naskow", "Prellow")),
            ]
        )
    ]
    network = make_network(epochs=60, head_learning_rate=1e-2)
    examples, _ = build_examples(network, passages, questions, [])
    fit(network, examples)
    predictions = Predictor(network, passages).predict(questions)
    assert [tuple(sorted(p.answer)) for p in predictions] == [q.answer.spans for q in questions]
