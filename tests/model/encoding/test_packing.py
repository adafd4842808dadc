import pytest
import torch
from lessons import PASSAGES, QUESTIONS
from transformers import AutoModel

from model.core.tables import Answer, Question
from model.encoding.features import argument_pieces
from model.encoding.packing import Item
from model.objectives.preparation import build_examples


@pytest.mark.parametrize("encoding", ["shared", "joint"])
@torch.no_grad()
def test_packed_attention_equals_the_stock_transformer_under_a_mask(make_network, models, encoding):
    network = make_network(encoding=encoding).eval()
    passage = network.featurize.passage(" ".join(PASSAGES.values()) * 4)
    questions = QUESTIONS[: 3 if encoding == "shared" else 1]
    batch = network.pack(
        [Item(passage, network.featurize.question(q.question)) for q in questions], "cpu"
    )
    starts = (batch.positions == 0) | (batch.positions == network.pack.passage_start)
    part, is_passage = starts.cumsum(0), batch.token_types == 1
    assert part[is_passage].unique().tolist() == [1, 2]
    sees = (part[:, None] == part) | (~is_passage[:, None] & is_passage)
    sees &= (torch.arange(len(part)) <= batch.question_index.max() + 1)[:, None]
    sees |= part[:, None] == part  # the filler at the end sees only itself
    sees |= sees.T.clone() & (encoding == "joint")
    stock = AutoModel.from_pretrained(models / "bert")(
        batch.token_ids[None],
        attention_mask=sees[None, None],
        position_ids=batch.positions[None],
        token_type_ids=batch.token_types[None],
    )
    torch.testing.assert_close(network.encoder.read(batch), stock.last_hidden_state[0])


def test_long_passages_are_read_whole_by_quick_and_counted_by_paper(make_network):
    passages = {"p": "Rain fell. " * 100 + "Naskow made a 49-yard field goal."}
    questions = [
        Question("q", "p", "?", program="find-num(find)", paper_set=True, answer=Answer("49"))
    ]
    [whole], counts = build_examples(make_network(), passages, questions, [])
    assert whole.question.item.passage.numbers[0].position > 256
    assert counts["truncated_passages"] == 0
    [cut], counts = build_examples(make_network("paper"), passages, questions, [])
    assert len(cut.question.item.passage) == 256 - 53
    assert counts["truncated_wordpieces"] == len(whole.question.item.passage) - (256 - 53)


def test_any_passage_that_a_build_accepts_is_read(make_network):
    assert len(make_network().featurize.passage("zq " * 9000)) > 9000


@pytest.mark.parametrize(("changes", "matched"), [({}, True), ({"like_format": 1}, False)])
def test_an_old_run_keeps_its_stemmer(make_network, changes, matched):
    question = make_network(**changes).featurize.question("city cities")
    assert (question.stems[0] == question.stems[-1]) == matched
    assert (len(argument_pieces("large cities", question)) == len(question)) == matched
