from dataclasses import replace

import pytest
from lessons import PAIRS, PASSAGES, QUESTIONS, objective_of

from model.core.tables import SEARCHED, Pair
from model.encoding.features import Featurizer
from model.objectives import preparation
from model.objectives.preparation import build_examples


def pair(partner, source="template", kind="hub", theirs="field goals"):
    return Pair("0", partner, source, kind, 0, 0, "field goals", theirs)


def partners(network, pairs, questions=QUESTIONS):
    examples, _ = build_examples(network, PASSAGES, questions, pairs)
    return [tie.partner.item.question.text for tie in examples[0].ties]


def terms(network, questions, pairs):
    examples, _ = build_examples(network, PASSAGES, questions, pairs)
    objective = objective_of(network)
    return {k: v.item() for k, v in objective(examples, objective.totals(examples)).items()}


def test_the_cap_keeps_a_sibling_and_then_other_wordings(make_network):
    pairs = [
        pair("2"),
        pair("3", kind="sibling"),
        pair("4", kind="sibling"),
        pair("5", theirs="FGs"),
    ]
    for first, kept in ((True, (3, 5)), (False, (2, 3))):
        network = make_network(max_partners=2, other_wordings_first=first)
        assert partners(network, pairs) == [QUESTIONS[at].question for at in kept]


def test_a_checked_partner_replaces_its_template_and_brings_its_answer(make_network):
    written = [replace(QUESTIONS[3], question_id=s, origin=s) for s in ("checked", "template")]
    network, questions = make_network(), [QUESTIONS[0], *written]
    both = [pair("checked", "checked"), pair("template")]
    assert len(partners(network, both, questions)) == 1
    checked, template, alone = (
        terms(network, questions, p)["answer"] for p in (both, both[1:], [])
    )
    assert checked > template == pytest.approx(alone)


def test_the_counts_add_up_to_the_training_split(make_network):
    changes = [{"repeat_of": "9"}, {"program": None}, {"program_rule": SEARCHED}]
    questions = [
        *(replace(q, **c) for q, c in zip(QUESTIONS, changes, strict=False)),
        *QUESTIONS[3:],
    ]
    _, counts = build_examples(make_network(searched_programs=False), PASSAGES, questions, PAIRS)
    assert counts["left_out"] == {"repeat": 1, "no_program": 1, "searched_program": 1}
    assert (counts["pairs"], counts["pairs_left_out"]) == ({}, {"found": 1})
    assert counts["training_split"] == len(QUESTIONS) == counts["questions"] + 3


def test_a_question_that_cannot_be_read_whole_is_left_out_and_counted(make_network):
    long = replace(QUESTIONS[3], question="Longest field goal? " * 30)
    _, counts = build_examples(make_network(), PASSAGES, [QUESTIONS[0], long], PAIRS)
    assert counts["left_out"] == {"over_question_tokens": 1}
    assert (counts["questions"], counts["pairs_left_out"]) == (1, {"found": 1})


def test_a_second_run_prepares_nothing_unless_an_input_changed(make_network, tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRED_NMN_CACHE", str(tmp_path))
    monkeypatch.setattr(preparation, "WORTH_KEEPING", 0)
    first = partners(make_network(), PAIRS)
    [file] = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    assert partners(make_network(), PAIRS) == first
    monkeypatch.setattr(Featurizer, "question", None)
    assert partners(make_network(seed=1), PAIRS) == first
    for network, pairs in ((make_network(question_tokens=9), PAIRS), (make_network(), [])):
        with pytest.raises(TypeError, match="not callable"):
            partners(network, pairs)
