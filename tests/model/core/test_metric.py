import pytest

from model.core.metric import Score, compare, score
from model.core.tables import Answer, AnswerDate, Question


@pytest.mark.parametrize(
    ("prediction", "gold", "f1", "em"),
    [
        (["12"], ["12.0"], 1, 1),
        (["1,000"], ["1000"], 1, 1),
        (["-5"], ["5"], 1, 1),
        (["12.5%"], ["12.5"], 0, 0),
        (["two"], ["2"], 0, 0),
        (["The Bears!"], ["bears"], 1, 1),
        (["Jay Feely"], ["Feely"], 0.67, 0),
        (["40-yard kick"], ["45-yard kick"], 0, 0),
        (["b", "c"], ["c", "b"], 1, 1),
        (["b"], ["b", "c", "d"], 0.33, 0),
        (["b", "b"], ["b"], 0.5, 0),
        (["x y", "x"], ["x", "y z"], 0.75, 0),
        ([""], ["b"], 0, 0),
        ([], ["b"], 0, 0),
    ],
)
def test_one_answer(prediction, gold, f1, em):
    assert compare(prediction, gold) == (f1, em)


def test_best_gold_counts_and_missing_predictions_score_zero():
    date = Answer(date=AnswerDate("5", "May", "1990"))
    questions = [
        Question("a", "p", "?", answer=Answer("3"), validated_answers=(Answer(), Answer("4"))),
        Question("b", "p", "?", answer=date),
        Question("c", "p", "?", answer=Answer("1")),
        Question("blank", "p", "?"),
    ]
    predictions = {"a": ["4"], "b": ["May 1990"], "blank": [""]}
    assert score(questions, predictions) == Score(f1=45.0, em=25.0, questions=4)
