import pytest
import torch
from lessons import PASSAGES, QUESTIONS

from model.evaluation.predict import Predictor


@pytest.mark.parametrize("precision", ["auto", "bf16"])
def test_a_prediction_depends_on_neither_the_precision_nor_the_other_rows(
    make_network, models, precision
):
    def predictor(precision):
        return Predictor(make_network(reader=models / "reader", precision=precision), PASSAGES)

    requests = [(q.passage_id, q.question, None) for q in QUESTIONS]
    coarse, exact = predictor(precision), predictor("fp32")
    coarse.network.expect(coarse._item(*request[:2]) for request in requests)  # as training does
    for request, together in zip(requests, coarse.inspect(requests), strict=True):
        [alone] = exact.inspect([request])
        assert (together.answer, together.program) == (alone.answer, alone.program)
        found, wanted = (prediction.steps[0].output for prediction in (together, alone))
        torch.testing.assert_close(found, wanted, atol=1e-4, rtol=1e-4)


def test_training_keeps_its_precision_after_a_prediction(make_network):
    network = make_network(precision="bf16").eval().train()
    assert network.encoder.arithmetic(network.device) == torch.bfloat16
