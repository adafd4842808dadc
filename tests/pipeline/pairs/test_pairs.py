import json
from dataclasses import replace

import pytest
import spacy

from model.core.errors import InputError
from model.core.language import parse
from model.core.tables import Pair, Question
from model.objectives.preparation import cap_partners
from pipeline.pairs.from_file import read_file_pairs
from pipeline.pairs.generation import prompts
from pipeline.pairs.mining.entities import entities
from pipeline.pairs.mining.matching import Candidate, best_matches
from pipeline.pairs.mining.scoring import load_scorer, score_passage
from pipeline.pairs.templates.pairing import template_pairs
from pipeline.paper.templates import paper_partners
from pipeline.sources.datafile import DataFile

HUB = ("What were the touchdown passes?", "spans(find[touchdown passes])", ((0, 0),))
WHENS = [
    ("When did the siege?", "find-date(find[siege])", ((0, 0),)),
    ("When did the Bo die?", "find-date(find[Bo die])", ((1, 0),)),
]


@pytest.mark.parametrize(
    ("program", "inverted"),
    [
        ("count(find[touchdown passes])", None),
        ("count(filter[late](find[touchdown passes]))", None),
        ("find-num(find-max-num(find[touchdown pass]))", "find-num(find-min-num(find))"),
        (
            "find-num(find-min-num(filter[late](find[the touchdown pass])))",
            "find-num(find-max-num(filter(find)))",
        ),
        (
            "spans(project(find-max-num(find[touchdown pass])))",
            "spans(project(find-min-num(find)))",
        ),
        (
            "spans(project(find-max-num(filter(find[touchdown pass]))))",
            "spans(project(find-min-num(filter(find))))",
        ),
    ],
)
def test_families_one_to_six_share_a_hub(program, inverted):
    hub, *rest = paper_partners("The longest?", parse(program))
    assert (hub.question, str(hub.program), hub.ties) == HUB
    expected = [("The shortest?", inverted)] if inverted else []
    assert [(partner.question, partner.program.shape) for partner in rest] == expected


@pytest.mark.parametrize("form", ["spans(date-compare-lt({}))", "time-diff({})"])
def test_families_seven_and_eight_ask_when(form):
    program = parse(form.format("find[the siege], find[when did Bo die]"))
    assert [(p.question, str(p.program), p.ties) for p in paper_partners("?", program)] == WHENS


def test_hubs_are_shared_and_held_out_questions_get_only_probes():
    count = Question("a", "p", "How many?", program="count(find[field goals])")
    longest = Question("b", "p", "Longest?", program="find-num(find-max-num(find[field goal]))")
    held_out = replace(count, question_id="c", passage_id="other", split="validation")
    pairing = template_pairs([count, longest, held_out], "paper")
    assert [pair.question_id for pair in pairing.pairs] == ["a", "b", "b"]
    assert pairing.pairs[0].partner_id == pairing.pairs[1].partner_id
    assert [probe.question_id for probe in pairing.probes] == ["c"]


def test_default_entities_know_the_passages_names_in_any_case():
    passage = "Then Jay Feely kicked. Later the TD came from Janikowski in May 1990."
    arguments = ["Jay Feely's goal", "feelys goal", "JANIKOWSKI TD", "Later goals", "two in 1990"]
    assert entities(arguments, passage, "") == [
        ("feely", "jay"),
        ("feely",),
        ("janikowski",),
        (),
        ("1990", "2"),
    ]


def test_a_named_spacy_pipeline_is_used_and_must_find_entities(tmp_path):
    nlp = spacy.blank("en")
    nlp.to_disk(tmp_path / "blank")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "the Jets"}])
    nlp.to_disk(tmp_path / "ruler")
    assert entities(["goals of the Jets", "Bo"], "Then Bo.", str(tmp_path / "ruler")) == [
        ("jets",),
        (),
    ]
    with pytest.raises(InputError, match="no component that finds entities"):
        entities(["x"], "", str(tmp_path / "blank"))


def test_each_find_keeps_its_best_agreeing_match():
    def candidate(partner, score, theirs):
        return Candidate("p", "q", partner, 0, 0, "a", "b", ("feely", "jay"), theirs, score)

    candidates = [
        candidate("other name", 0.99, ("orr",)),
        candidate("no name", 0.95, ()),
        candidate("worse", 0.7, ("feely", "jay")),
        candidate("subset", 0.8, ("feely",)),
    ]
    assert [p.partner_id for p in best_matches(candidates, "found", 0.6, "paper")] == ["subset"]
    assert best_matches(candidates, "found", 0.8, "paper") == []


def test_scores_are_bert_scores_and_identical_arguments_get_one(models):
    scorer = load_scorer(str(models / "bert"), 0, "cpu")
    arguments = {"a": "field goals", "b": "field goals", "c": "touchdown runs"}
    questions = [Question(k, "p", "?", program=f"count(find[{v}])") for k, v in arguments.items()]
    rows = score_passage("text", questions, questions, scorer, "")
    scores = {row.question_id + row.partner_id: row.score for row in rows}
    apart = pytest.approx(scorer.f1([("field goals", "touchdown runs")])[0], abs=1e-4)
    assert scores == {"ab": 1, "ba": 1, "ac": apart, "ca": apart, "bc": apart, "cb": apart}


def test_prompts_mark_the_answer_by_offset():
    passage = "It had 40 mills. On 3 May 1702, 40% burned. It recovered."
    targets = prompts.targets(passage, most=10, seed=0)
    assert [(passage[slice(*t.span)], t.module) for t in targets] == [
        ("40", "find-num"),
        ("3 May 1702", "find-date"),
        ("40%", "find-num"),
    ]
    assert prompts.prompt(passage, targets[2].span, "sentence") == (
        "On 3 May 1702, <hl> 40% <hl> burned."
    )
    partner = prompts.generated_partner("p", passage, targets[1], " When did the mills burn?")
    assert partner.program == "find-date(find[the mills burn])"
    assert prompts.generated_partner("p", passage, targets[1], "When?") is None


def test_the_cap_counts_partners_not_pairs():
    links = [("t1", "template"), ("t1", "template"), ("g1", "generated"), ("f1", "found")]
    pairs = [Pair("q", partner, source, "", 0, 0, "", "") for partner, source in links]
    assert cap_partners(pairs, most=2) == (pairs[:3], {"found": 1})


def test_file_pairs_set_bad_lines_aside(tmp_path):
    questions = [
        Question("a", "p", "?", program="count(find[goals])"),
        Question("b", "p", "?", program="time-diff(find[x], find[y])"),
        Question("twice", "p", "?", program="count(find[goals])"),
        Question("twice+", "o", "?", program="count(find[goals])"),
        Question("held", "v", "?", "validation", program="count(find[goals])"),
    ]
    partner = {"partner_question": "Which goals?", "partner_program": "spans(find[goals])"}
    lines = [
        {"question_id": "a", **partner},
        {"question_id": "a", "partner_id": "b", "partner_node": 1},
        {"question_id": "b", **partner},
        {"question_id": "held", **partner},
        {"question_id": "nobody", **partner},
        {"question_id": "a", **partner, "partner_program": "count("},
        {"question_id": "twice", **partner},
    ]
    path = tmp_path / "pairs.jsonl"
    path.write_text("\r\n\r\n".join(map(json.dumps, lines)), encoding="utf-8-sig")
    pairing = read_file_pairs(DataFile(path), questions)
    assert [(p.argument, p.partner_argument) for p in pairing.pairs] == [
        ("goals", "goals"),
        ("goals", "y"),
    ]
    assert [(record.place, record.reason) for record in pairing.set_aside] == [
        ("line 5", "bad_node"),
        ("line 7", "not_training"),
        ("line 9", "unknown_question"),
        ("line 11", "bad_program"),
        ("line 13", "ambiguous_id"),
    ]
