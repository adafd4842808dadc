import pytest
import torch

from model.core.errors import InputError
from model.core.pretrained.linear import Int8Linear, OneDnnLinear, quantised, use_onednn
from model.core.pretrained.reader import SpanReader, excerpt

PASSAGE = "The town had 12 mills. Its port was small. The town had 40 ships. They sailed in May."


def test_an_excerpt_holds_the_sentences_with_the_questions_rarest_words():
    def shown(characters):
        spans = excerpt("How many ships had the town?", PASSAGE, characters)
        return "".join(PASSAGE[start:end] for start, end in spans).strip()

    assert shown(1) == "The town had 40 ships."
    assert shown(46) == "The town had 12 mills. The town had 40 ships."
    assert shown(1000) == PASSAGE


def test_guesses_point_into_the_whole_passage_best_first(models):
    reader = SpanReader(models / "reader", "cpu", "fp32")
    guesses = reader.read("How many ships had the town?", PASSAGE, 1)
    start = PASSAGE.index("The town had 40")
    assert guesses
    assert all(start <= g.start < g.end <= PASSAGE.index("They") for g in guesses)
    assert [g.chance for g in guesses] == sorted((g.chance for g in guesses), reverse=True)
    assert reader.read("Who?", " ", 100) == []


def test_a_model_without_an_answer_head_is_refused(models):
    with pytest.raises(InputError, match="not trained to answer"):
        SpanReader(models / "bert")


def test_int8_stays_near_the_float_layer_row_by_row_and_leaves_the_model_alone():
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(64, 256), torch.nn.Linear(256, 2))
    rows = torch.randn(1, 20, 64) * torch.logspace(-2, 2, 20)[:, None]
    fast = quantised(model)
    assert [type(layer) for layer in fast] == [Int8Linear, torch.nn.Linear]
    assert type(model[0]) is torch.nn.Linear
    exact, rounded = model[0](rows), fast[0](rows)
    assert 0 < ((rounded - exact).norm(dim=-1) / exact.norm(dim=-1)).max() < 0.02
    assert torch.equal(fast[0](rows[:, :1]), rounded[:, :1])


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN")
def test_onednn_gives_what_the_plain_layer_does_and_leaves_training_alone():
    torch.manual_seed(0)
    model, inputs = torch.nn.Sequential(torch.nn.Linear(64, 256)), torch.randn(2, 5, 64)
    expected = model(inputs)
    use_onednn(model)
    assert type(model[0]) is OneDnnLinear and torch.equal(model(inputs), expected)
    with torch.inference_mode():
        torch.testing.assert_close(model(inputs), expected)
    assert type(quantised(model)[0]) is Int8Linear
