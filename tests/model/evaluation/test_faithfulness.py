"""Faithfulness and disagreement."""

import json
import math
from dataclasses import replace

import pytest
import torch
from helpers import REAL_DATA, ROOT, needs_real_data
from torch.distributions import Categorical, kl_divergence

from model.cli import main
from model.core.language import parse
from model.core.tables import Annotation, Probe, Question
from model.core.text import tokenize
from model.evaluation.disagreement import agreement_sums, net_agreement
from model.evaluation.faithfulness import annotated_program, faithfulness
from model.evaluation.predict import Predictor
from pipeline.sources import catalog
from pipeline.sources.annotations import read_annotations
from pipeline.sources.questions import read_corpus

OLD_RUN = ROOT / "tests" / "released" / "format-1" / "run"
PASSAGE = "zyx hit 20 then ran 30 and hit 40"  # nine words, the first of several wordpieces
WORDS = [(token.start, token.end) for token in tokenize(PASSAGE)]
ASKED = Question("q", "p", "How many hit?", "test", program="count(find[hit])")


def annotate(program_type, **labels):
    """Each label's spans are given as word indices."""
    return [
        Annotation("q", program_type, label.replace("_", "-"), *WORDS[at])
        for label, words in labels.items()
        for at in words
    ]


def with_finds(network, monkeypatch, *finds):
    """A predictor whose finds put the given weights on words, shared among their wordpieces."""
    predict = network.predict

    def planted(*arguments, **options):
        [execution] = predict(*arguments, **options)
        owners, steps = execution.item.passage.words, list(execution.steps)
        for at, weights in enumerate(finds):
            shares = [weights.get(WORDS.index(word), 0) / owners.count(word) for word in owners]
            steps[at] = replace(steps[at], output=torch.tensor(shares).log())
        return [replace(execution, steps=tuple(steps))]

    monkeypatch.setattr(network, "predict", planted)
    return Predictor(network, {"p": PASSAGE})


@pytest.mark.parametrize(
    ("program_type", "question", "shape"),
    [
        ("count_filterfind_qtype", "", "count(filter(find))"),
        ("num_find_qtype", "", "find-num(find)"),
        ("min_find_qtype", "", "find-num(find-min-num(find))"),
        ("relocate_maxfilterfind_qtype", "", "spans(project(find-max-num(filter(find))))"),
        ("yeardiff_find_qtype", "", "time-diff-single(find)"),
        ("number_comparison", "Were there fewer A or B?", "spans(num-compare-lt(find, find))"),
        ("date_comparison", "What came second, A or B?", "spans(date-compare-gt(find, find))"),
    ],
)
def test_the_annotated_type_decides_the_program(program_type, question, shape):
    assert annotated_program(program_type, question) == parse(shape)


def test_scores_by_hand(make_network, monkeypatch):
    predictor = with_finds(make_network(), monkeypatch, {0: 0.8, 1: 0.4, 4: 0.4})  # sums to 1.6
    scores = faithfulness(predictor, [ASKED], annotate("count_find_qtype", find_events=[0, 1]))
    assert scores["overall"] == scores["by_module"]["find"] == round(math.log(2 * 4), 2)
    assert (scores["inside"], scores["uniform_inside"]) == (75, 22.22)
    assert (scores["uniform"], scores["questions"]) == (round(2 * math.log(9), 2), 1)
    missed = faithfulness(predictor, [ASKED], annotate("count_find_qtype", find_events=[7]))
    assert (missed["overall"], missed["inside"]) == (46.05, 0)


def test_two_finds_are_merged_by_their_maximum(make_network, monkeypatch):
    predictor = with_finds(make_network(), monkeypatch, {1: 0.5, 4: 0.5}, {1: 0.25, 7: 0.75})
    gold = annotate("number_comparison", find_two_events=[1, 7], ground_two_nums=[2, 8])
    scores = faithfulness(predictor, [ASKED], gold)
    assert scores["by_module"]["find"] == round(-math.log(0.5 * 0.75), 2)
    assert scores["inside"] == 75
    assert scores["uniform_by_module"]["num-date"] == round(2 * math.log(3), 2)
    assert scores["overall"] == pytest.approx(sum(scores["by_module"].values()), abs=0.011)


def test_what_cannot_be_scored_is_left_out(make_network, capsys):
    predictor = Predictor(make_network(), {"p": PASSAGE})
    gold = annotate("num_find_qtype", find_events=[1], find_nums=[2])
    assert faithfulness(predictor, [ASKED], gold)["occurrences"] == {"find": 1}
    assert faithfulness(predictor, [ASKED], annotate("new_qtype", find_events=[1])) is None
    assert "leaves out 1 questions" in capsys.readouterr().err


def test_disagreement_is_the_symmetric_kl_of_the_tied_nodes(make_network):
    predictor = Predictor(make_network(score_scale=1), {"p": PASSAGE})
    asked = replace(ASKED, program="spans(date-compare-lt(find[ran], find[hit]))")
    probes = [
        Probe("q", "when", 1, "When did the hit?", "find-date(find[hit])", 0),
        Probe("q", "hub", 1, asked.question, asked.program, 1),
        Probe("of another split", "hub", 0, "What?", "spans(find)", 0),
    ]
    [ours] = predictor.inspect([("p", asked.question, parse(asked.program))])
    [theirs] = predictor.inspect([("p", "When did the hit?", parse("find-date(find)"))])
    a, b = Categorical(logits=ours.steps[1].output), Categorical(logits=theirs.steps[0].output)
    expected = (kl_divergence(a, b) + kl_divergence(b, a)).item()
    assert expected > 1e-3
    sums = agreement_sums(predictor, [asked], probes)
    assert sums["disagreement"]["p"] == pytest.approx((expected, 2), abs=1e-4)


def test_attention_that_is_vague_or_ignores_the_question_has_no_net_agreement():
    sharp, even = torch.eye(10)[:2].log(), torch.zeros(2, 10)
    assert net_agreement("ab", sharp, sharp).tolist() == pytest.approx([90, 90])
    assert net_agreement("ab", sharp, sharp.flip(0)).tolist() == pytest.approx([-100, -100])
    assert net_agreement("a", even[:1], even[:1]).item() == pytest.approx(0, abs=1e-4)
    for same in (even, sharp[[0, 0]]):
        assert net_agreement("ab", same, same).tolist() == pytest.approx([0, 0], abs=1e-4)


def test_evaluate_scores_only_the_test_splits_annotations(project, capsys):
    passages, document = project.version().passages(), {}
    for question in project.version().questions():
        if question.question.startswith("How many field"):
            text = passages[question.passage_id]
            entry = {"cleaned_passage": text, "tokenized_passage": text, "passage_charidxs": [0]}
            document.setdefault(question.passage_id, entry | {"qa_pairs": []})["qa_pairs"].append(
                {"query_id": question.question_id, "qtype": "count_find_qtype"}
                | {"module_output_annotations": [["find-events", [[0, 1]]]]}
            )
    catalog.annotation_path(project.data).parent.mkdir()
    catalog.annotation_path(project.data).write_text(json.dumps(document))
    project.build("--sources", "template")
    version = project.version()

    def evaluate(*flags):
        assert main(["evaluate", str(OLD_RUN), "--artifact", str(version.path), *flags]) == 0
        return capsys.readouterr().out

    test = json.loads(evaluate("--split", "test", "--json"))
    held_out = [
        q
        for q in version.questions()
        if q.split == "test" and q.question.startswith("How many field")
    ]
    assert test["faithfulness"]["questions"] == len(held_out) > 0
    validation = json.loads(evaluate("--json"))
    assert "faithfulness" not in validation and validation["disagreement"] > 0
    # The version's gold programs may use modules that this older run lacks.
    text = evaluate("--split", "test", "--programs", "gold")
    uniform = text.splitlines()[-1].split()
    assert uniform[:2] == ["uniform", f"{test['faithfulness']['uniform']:.2f}"]
    assert "inside" in text and "Disagreement" in text


@needs_real_data
def test_uniform_attention_scores_as_the_method_says(make_network):
    corpus = read_corpus([], catalog.DROP.find(REAL_DATA, "dev"))
    [file] = catalog.annotation_files(REAL_DATA)
    annotations = read_annotations(file, corpus.passages, corpus.questions)
    predictor = Predictor(make_network("paper", question_tokens=120), corpus.passages)
    scores = faithfulness(predictor, corpus.questions, annotations)
    assert scores["questions"] == 215
    found = scores["uniform"], scores["uniform_by_module"]["find"], scores["uniform_inside"]
    assert found == pytest.approx((20.3, 9.9, 7.8), abs=0.15)
