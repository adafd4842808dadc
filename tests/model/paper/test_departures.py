"""What `paper` does that the authors' code does not."""

from dataclasses import replace

import pytest
import torch
from lessons import PASSAGES, QUESTIONS, objective_of

from model.objectives.preparation import build_examples


def test_each_answer_is_damped_by_itself(make_network):
    def costs(damped):
        network = make_network("paper", damp_answers=damped).eval()
        examples, objective = (
            build_examples(network, PASSAGES, QUESTIONS, [])[0],
            objective_of(network),
        )
        batches = [examples[3:4], examples[5:6], [examples[3], examples[5]]]
        return torch.stack([objective(b, objective.totals(b))["answer"] for b in batches]).detach()

    each = costs(False)[:2].log1p()
    assert costs(True).tolist() == pytest.approx([*each.tolist(), each.mean().item()], rel=1e-3)


def test_an_encoder_keeps_its_lowest_layers(make_network):
    whole, cut, more = (
        make_network("paper-cpu", encoder_layers=n).encoder.trained_layers for n in (0, 1, 99)
    )
    assert len(more) == len(whole) > len(cut) == 1
    assert all(map(torch.equal, cut[0].parameters(), whole[0].parameters()))


def test_practice_stands_in_where_the_papers_rules_read_no_question(make_network):
    unread = replace(QUESTIONS[9], program=None, paper_set=False)
    written = replace(QUESTIONS[9], question_id="written", origin="practice", paper_set=False)
    network = make_network("paper-cpu")
    _, counts = build_examples(network, PASSAGES, [QUESTIONS[0], unread, written], [])
    assert (counts["questions"], counts["practice_questions_an_epoch"]) == (1, 1)
