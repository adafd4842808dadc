from dataclasses import replace

import pytest

from pipeline.english.reading import by_kind
from pipeline.programs.assign import RULE_SETS, assign_programs
from pipeline.sources.catalog import BREAK, DROP, SAMPLE
from pipeline.sources.qdmr import read_decompositions
from pipeline.sources.questions import read_corpus


@pytest.mark.parametrize("rules", RULE_SETS)
def test_letter_case_changes_no_program(rules):
    corpus = read_corpus(DROP.find(SAMPLE, "train"), DROP.find(SAMPLE, "dev"))
    decompositions, _ = read_decompositions(BREAK.find(SAMPLE, "train"))

    def outcomes(write):
        questions = [replace(q, question=write(q.question)) for q in corpus.questions]
        return [
            (q.program and q.program.lower(), q.program_rule, q.reject_reason, q.paper_set)
            for q in assign_programs(corpus.passages, questions, decompositions, rules)
        ]

    as_written = outcomes(str)
    assert sum(bool(program) for program, *_ in as_written) > 20
    for recase in (str.upper, str.lower, str.title):
        assert outcomes(recase) == as_written, recase


@pytest.mark.parametrize(
    ("question", "arguments"),
    [
        ("Which is larger, Group A or Group B?", ["Group B", "Group A"]),
        ("HOW MANY MORE MEN DID ORR HAVE THAN NASH?", ["MEN DID ORR", "MEN DID NASH"]),
        (
            "how many more men live in ulm than bonn?",
            ["men live in ulm", "men live in bonn"],
        ),
        ("How many more ships did Orr lose than guns?", ["ships did Orr lose", "guns"]),
    ],
)
def test_arguments_keep_the_case_of_their_question(question, arguments):
    assert [node.argument for _, node in by_kind(question)[1].finds()] == arguments
