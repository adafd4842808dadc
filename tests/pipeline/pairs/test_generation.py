"""What the generator is asked, and which of its questions are kept."""

from collections import Counter
from itertools import cycle, islice
from types import SimpleNamespace

import torch
from helpers import built
from luigi.cmdline_parser import CmdlineParser

from model.core.pretrained.reader import Guess
from model.core.tables import Question, read_table
from pipeline.pairs.generation import generator, prompts
from pipeline.pairs.generation.generator import Generator
from pipeline.pairs.generation.vetting import Dropped, vet
from pipeline.store.outputs import read_record
from pipeline.tasks.generation import GeneratedQuestions

PASSAGE = "The town had 40 mills and 12 inns. A flood came in 1702. It has 9 bridges."


def test_only_the_numbers_that_a_question_touches_are_asked_about():
    def asked_about(questions, most):
        return [PASSAGE[slice(*t.span)] for t in prompts.touched_targets(PASSAGE, questions, most)]

    assert asked_about(["Were there more mills or inns?", "Why?"], 10) == ["40", "12"]
    assert asked_about(["Which town?", "How many mills?"], 1) == ["40"]
    assert asked_about(["Why?"], 10) == []


def test_questions_that_hold_their_answer_or_get_another_are_dropped():
    answers = {
        "When did the flood of 1702 come?": ("1702", None),
        "How many mills?": ("40", "40 mills"),
        "How many mills did it have?": ("12", "40"),
        "What did it have?": ("12", "40 mills and 12 inns"),
        "How many bridges?": ("9", "9"),
    }

    def span(text, part):
        return text.index(part), text.index(part) + len(part)

    def read(question, text, characters):
        assert characters == len(text)
        return [Guess(*span(text, answers[question][1]), 1.0)]

    rows = [
        vet(Question("g", "p", text), PASSAGE, at, seen, SimpleNamespace(read=read))
        for text, (answer, _) in answers.items()
        for at in [span(PASSAGE, answer)]
        for seen in [prompts.surroundings(PASSAGE, at, "sentence")]
    ]
    kept = [row for row in rows if isinstance(row, Question)]
    dropped = [row for row in rows if isinstance(row, Dropped)]
    assert [question.question for question in kept] == ["How many mills?", "How many bridges?"]
    assert [(row.answer, row.reason, row.reader_answer) for row in dropped] == [
        ("1702", "contains_answer", None),
        ("12", "reader_disagrees", "40"),
        ("12", "reader_disagrees", "40 mills and 12 inns"),
    ]


def test_padding_and_parts_leave_the_generators_update_alone(models, monkeypatch):
    batch = [(PASSAGE, "How many mills did the town have?"), ("A flood came.", "When?")]
    recipe = SimpleNamespace(precision="fp32", label_smoothing=0.1)

    def update(**constants):
        for name, value in constants.items():
            monkeypatch.setattr(generator, name, value)
        tokenizer, model = generator._load(str(models / "bart"))
        loss = generator._add_gradients(tokenizer, model, batch, recipe)
        return loss, [weight.grad for weight in model.parameters()]

    torch.testing.assert_close(
        update(CPU_TOKENS_AT_ONCE=1), update(CPU_TOKENS_AT_ONCE=512, PROMPT_STEP=1, QUESTION_STEP=1)
    )


def test_drops_are_stored_and_new_program_rules_generate_nothing_again(project):
    project.configure("generated")
    checked = ("--GeneratedQuestions-checks", "yes")
    project.build(*checked)
    dropped = read_table(project.stage("GeneratedQuestions") / "dropped.parquet").to_pylist()
    counts = project.version().manifest["stages"]["GeneratedQuestions"]["counts"]
    assert dropped and Counter(f"dropped.{r['reason']}" for r in dropped).items() <= counts.items()
    assert len({path.stat().st_mode for path in project.stage("QuestionGenerator").iterdir()}) == 1
    again = project.build(*checked, "--Programs-rules", "paper")
    assert built(again) == {
        "Programs",
        "PracticeQuestions",
        "GeneratedCandidates",
        "GeneratedPairs",
    }


def test_blank_questions_are_counted_and_many_get_a_warning(project, monkeypatch, capsys):
    texts = cycle(["", "When?", "How many mills?"])
    monkeypatch.setattr(Generator, "ask", lambda _, prompts: list(islice(texts, len(prompts))))
    where = ["--paths-data", str(project.data), "--paths-artifacts", str(project.artifacts)]
    with CmdlineParser.global_instance(["PairingDataset", *where]):
        stage = GeneratedQuestions(generator=str(project.models / "bart"), checks=False, shards=1)
        stage.parts()[0].run()
        stage.run()
    blank = read_record(stage.folder)["counts"]["dropped.blank"]
    assert {row.question for row in stage.read("dropped", Dropped)} == {"", "When?"}
    said = capsys.readouterr().err
    assert f"WARNING: GeneratedQuestions: {blank} of" in said
    assert "GeneratedQuestions runs on " in said
