"""The compositional splits and the min/max/count subset."""

import pytest
from helpers import built

from model.core.errors import InputError
from model.core.language import parse
from model.core.tables import Pair, Question
from pipeline.subsets import HELD_OUT, cut, passage_overlap

PLAIN = "num-diff(find-num(find), find-num(find))"
COMPLEX = "num-diff(find-num(find-max-num(find)), find-num(find))"
ARGMAX = "find-num(find-min-num(filter(find)))"
IDENTITIES = {"p": "one", "twin": "one", "other": "two"}


def asked(name, program, split="train", origin="drop", paper_set=True, passage="p"):
    return Question(name, passage, f"{name}?", split, origin, program, paper_set=paper_set)


def tie(question, partner, source):
    return Pair(question, partner, source, "kind", 0, 0, "a", "b")


@pytest.mark.parametrize(
    ("program", "splits"),
    [
        (PLAIN, []),
        ("num-diff(implicit-num, find-num(find))", []),
        ("count(filter(find))", []),
        ("spans(filter(find-max-num(find)))", []),
        (COMPLEX, ["complex-arithmetic"]),
        ("num-add(find-num(project(find)), find-num(project(find)))", ["complex-arithmetic"]),
        ("num-diff(count-num(count(find)), count-num(count(find)))", ["complex-arithmetic"]),
        (ARGMAX, ["filter-argmax"]),
        ("spans(project(find-second-max-num(filter(find))))", ["filter-argmax"]),
        (f"num-diff({ARGMAX}, find-num(find))", ["complex-arithmetic", "filter-argmax"]),
    ],
)
def test_which_programs_are_held_out(program, splits):
    assert [name for name, held_out in HELD_OUT.items() if held_out(parse(program))] == splits


@pytest.mark.parametrize(
    ("name", "held"), [("complex-arithmetic", COMPLEX), ("filter-argmax", ARGMAX)]
)
def test_no_held_out_program_reaches_training(name, held):
    questions = [
        *(asked(f"held-{split}", held, split) for split in ("train", "validation")),
        asked("held-test", held, "test", passage="other"),
        *(asked(f"plain-{split}", PLAIN, split) for split in ("train", "validation", "test")),
        asked("extended", held, paper_set=False),
        asked("extended-test", PLAIN, "test", paper_set=False),
        asked("unknown", None, paper_set=False),
        *(
            asked(f"{kind}-{origin}", program, origin=origin, paper_set=False)
            for origin in ("template", "practice")
            for kind, program in (("held", held), ("plain", PLAIN))
        ),
        asked("orphan", PLAIN, origin="template", paper_set=False),
        Question("copy", "p", "Held-train?", origin="practice", program=PLAIN),
        Question("twins-copy", "twin", "Held-train?", program=PLAIN),
    ]
    kept_pairs = [
        tie("plain-train", "plain-template", "template"),
        tie("plain-test", "plain-train", "found"),
    ]
    lost_pairs = [
        tie("plain-train", "held-template", "template"),
        tie("plain-train", "held-train", "found"),
        tie("plain-train", "extended", "found"),
        tie("held-train", "orphan", "template"),
    ]
    kept, pairs = cut(name, questions, lost_pairs + kept_pairs, IDENTITIES)
    assert pairs == kept_pairs
    assert {question.question_id: question.split for question in kept} == {
        **dict.fromkeys(["held-train", "held-validation", "held-test"], "test"),
        **dict.fromkeys(["plain-train", "plain-test", "plain-template", "plain-practice"], "train"),
        "plain-validation": "validation",
    }
    assert list(passage_overlap(kept, IDENTITIES).values()) == [2, 1, 2]


def test_min_max_count_keeps_its_families_and_their_partners():
    questions = [
        asked("count", "count(filter(find))"),
        asked("who", "spans(project(find-max-num(find)))", "test"),
        asked("plain", PLAIN),
        asked("hub", "spans(find)", origin="template"),
        asked("drill", PLAIN, origin="practice"),
    ]
    pairs = [tie("count", "hub", "template"), tie("count", "plain", "found")]
    assert cut("min-max-count", questions, pairs, IDENTITIES) == (
        [*questions[:2], questions[3]],
        pairs[:1],
    )


def test_a_split_with_nothing_to_test_is_refused():
    with pytest.raises(InputError, match="no question has the programs of 'filter-argmax'"):
        cut("filter-argmax", [asked("plain", PLAIN)], [], IDENTITIES)


def test_a_split_is_a_version_that_reuses_the_training_passages_stages(project):
    whole = project.version()
    result = project.build("--subset", "filter-argmax")
    assert built(result) == {"PooledCandidates", "PooledFoundPairs", "PooledTemplatePairs"}
    assert "test_passages_in_training" in result.stdout
    version = project.version()
    assert version.manifest["settings"]["PairingDataset"] == {"subset": "filter-argmax"}
    by_id = {question.question_id: question for question in version.questions()}
    for question in by_id.values():
        assert HELD_OUT["filter-argmax"](parse(question.program)) == (question.split == "test")
    pairs = version.pairs()
    assert {by_id[key].split for p in pairs for key in (p.question_id, p.partner_id)} == {"train"}
    was_test = {question.question_id for question in whole.questions() if question.split == "test"}
    assert {p.source for p in pairs if p.question_id in was_test} == {"found", "template"}
    assert version.manifest["passage_overlap"]["test_passages_in_training"] > 0
    project.build("--subset", "min-max-count")
    assert "passage_overlap" not in whole.manifest | project.version().manifest
