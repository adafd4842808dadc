"""`paired-nmn ablate`, on the sample corpus with a random encoder."""

import json
import random
import shutil
from dataclasses import replace
from itertools import chain

import pytest

import paired_nmn
from model.core.errors import InputError, Terminated
from model.core.files import claim, read_json
from model.core.tables import (
    TEST,
    TRAIN,
    VALIDATION,
    Annotation,
    Answer,
    Pair,
    Passage,
    Question,
    to_table,
)
from model.core.text import passage_identity
from model.evaluation.intervals import Difference, paired_difference
from model.evaluation.scores import asked_questions
from model.presets import PRESETS
from model.runs import TRAINED_ON, Run
from model.training.loop import Trainer
from paired_nmn import cli, folds
from paired_nmn.ablation import SCORES
from paired_nmn.folds import make_folds
from paired_nmn.verdicts import Ablation, verdict
from pipeline.store.publish import publish

TINY = {"reader": "none", "practice": 0, "parser_size": 16, "batch_questions": 4, "max_steps": 2}


@pytest.fixture(scope="module")
def version(built_project, tmp_path_factory):
    """Six questions on each of three training and three validation passages, and the partners."""
    whole, asked = built_project.version(), []
    for split in (TRAIN, VALIDATION):
        own = asked_questions(whole.questions(), split)
        for key in sorted({question.passage_id for question in own})[:3]:
            asked += [question for question in own if question.passage_id == key][:6]
    ids = {question.question_id for question in asked}
    pairs = [pair for pair in whole.pairs() if pair.question_id in ids]
    ids |= {pair.partner_id for pair in pairs}
    questions = to_table(Question, [q for q in whole.questions() if q.question_id in ids])
    folder = tmp_path_factory.mktemp("small")
    return altered(whole, folder, questions=questions, pairs=to_table(Pair, pairs))


@pytest.fixture
def ablate(version, models, tmp_path, capsys):
    def command(*flags):
        where = ["--artifact", version.path, "--out", tmp_path, "--encoder", models / "bert"]
        tiny = [f"--set={key}={value}" for key, value in TINY.items()]
        status = cli.main(list(map(str, ["ablate", *where, "--seeds=2", *tiny, *flags])))
        return status, *capsys.readouterr()

    return command


@pytest.fixture
def updates(monkeypatch):
    """An entry for each update. SIGTERM comes during the third."""
    done, update = [], Trainer.update

    def counted(trainer, batch):
        done.append(trainer.progress.step)
        if len(done) == 3:
            trainer.signalled.set()
        return update(trainer, batch)

    monkeypatch.setattr(Trainer, "update", counted)
    return done


def planned(version, **changes):
    return Run.plan(version.path, "quick", PRESETS["quick"].updated(changes), version)


def altered(version, folder, **tables):
    same = {name: version.table(name) for name in ("passages", "questions", "pairs", "probes")}
    return publish(folder, same | tables, {"sources": version.manifest["sources"]})


def passages_of(version, questions):
    texts = version.passages()
    return {passage_identity(texts[question.passage_id]) for question in questions}


def test_it_continues_repeats_nothing_and_never_mixes(ablate, version, models, tmp_path, updates):
    flags = ("--folds=1", "--pairs=template", "--seed=7")
    assert ablate(*flags)[:2] == (Terminated.status, "")
    status, printed, progress = ablate(*flags, "--json")
    assert status == 0 and "Runs to do: 5 of 6" in progress and "Training" in progress
    assert updates == [0, 1] * 6

    result, runs = json.loads(printed), {}
    for row, (pairs, weight) in {
        "none": ("none", 5),
        "untied": ("template", 0),
        "all": ("template", 5),
    }.items():
        runs[row] = [Run.open(tmp_path / row / f"seed-{seed}") for seed in (7, 8)]
        assert [run.settings.seed for run in runs[row]] == [7, 8]
        assert {(r.settings.pairs, r.settings.pair_weight) for r in runs[row]} == {(pairs, weight)}
    scores = paired_nmn.evaluate(runs["all"][1].path)
    assert result["rows"]["all"]["seeds"][1] == pytest.approx(scores.f1, abs=0.01)
    assert result["questions"] == scores.questions
    assert result["baseline"]["f1"] == pytest.approx(scores.report["baseline_f1"], abs=0.01)
    reports = [paired_nmn.evaluate(runs["all"][0].path).report, scores.report]
    for key in ("disagreement", "net_agreement"):
        assert result["rows"]["all"][key] == pytest.approx(
            sum(r[key] for r in reports) / 2, abs=1e-3
        )
    sums = {row: [read_json(run.path / SCORES)["f1"] for run in own] for row, own in runs.items()}
    for row in ("untied", "none"):
        gain = Difference(**result["gains"][f"all minus {row}"])
        assert gain == paired_difference(sums[row], sums["all"])

    settings = TINY | {"encoder": models / "bert", "pairs": ["template"], "seed": 7}
    again = paired_nmn.ablate(version.path, tmp_path, seeds=2, folds=1, **settings)
    assert again.rows == result["rows"] and again.verdict == result["verdict"]
    assert ablate(*flags, "--overwrite", "--set=accumulate=2")[:2] == (0, f"{again}\n")
    # A flag that is left off is a change too.
    assert "was started with pairs template, not all" in ablate("--folds=1", "--seed=7")[2]
    assert "was started with epochs 4, not 3" in ablate(*flags, "--epochs=3")[2]
    assert ablate(*flags, "--overwrite", "--encoder", tmp_path / "missing")[0] == 1
    assert ablate(*flags)[:2] == (0, f"{again}\n")
    assert len(updates) == 12
    assert paired_nmn.ablate(None, tmp_path, resume=True) == again


def test_resuming_needs_no_flags_and_a_changed_model_is_noticed(
    ablate, models, tmp_path_factory, tmp_path, capsys, monkeypatch
):
    alone = ["ablate", "--out", str(tmp_path), "--resume"]
    assert cli.main(alone) == 1 and "holds no ablation to resume" in capsys.readouterr().err
    own = shutil.copytree(models, tmp_path_factory.mktemp("own") / "models")
    encoder, reader = own / "bert", own / "reader"
    monkeypatch.setattr("model.settings.DEFAULT_READER", str(reader))
    flags = ("--folds=1", "--set", "max_steps=1", "reader=auto", "--encoder", encoder)
    status, printed, _ = ablate(*flags)
    assert status == 0
    assert cli.main(alone) == 0 and capsys.readouterr().out == printed
    (reader / "README.md").write_text("Another model lies here now.")
    assert cli.main(alone) == 1 and f"started with {reader} at hash" in capsys.readouterr().err
    shutil.copy(reader / "model.safetensors", encoder)
    assert cli.main(alone) == 1 and f"started with {encoder} at hash" in capsys.readouterr().err
    assert cli.main([*alone, "--overwrite"]) == 0
    assert "Runs to do: 6 of 6" in capsys.readouterr().err


def test_little_data_is_scored_in_folds_by_runs_that_never_saw_it(
    ablate, version, built_project, tmp_path
):
    tested = asked_questions(built_project.version().questions(), TEST)[0]
    marked = to_table(
        Annotation, [Annotation(tested.question_id, "count_find_qtype", "find-events", 0, 9)]
    )
    questions = [*version.questions(), tested]
    version = altered(
        version, tmp_path, questions=to_table(Question, questions), annotations=marked
    )
    status, printed, _ = ablate(
        "--artifact", version.path, "--folds=2", "--set=max_steps=1", "--json"
    )
    rows = json.loads(printed)["rows"]
    assert all(row["faithfulness"] > 0 < row["disagreement"] for row in rows.values())
    asked = asked_questions(questions, TRAIN) + asked_questions(questions, VALIDATION)
    assert status == 0 and json.loads(printed)["questions"] == sum(bool(q.golds) for q in asked)
    texts, folders = version.passages(), list(tmp_path.glob("*/seed-*"))
    assert len(folders) == 3 * 2 * 2
    for folder in folders:
        scored = {passage_identity(texts[key]) for key in read_json(folder / SCORES)["f1"]}
        assert scored and not scored & set(chain(*read_json(folder / TRAINED_ON).values()))
        assert (settings := Run.open(folder).settings).validate_every >= settings.epochs
    assert "was started with version" in ablate("--set=max_steps=1")[2]


def test_folds_keep_copies_together_and_leave_out_the_unanswered(version, tmp_path):
    questions, texts = version.questions(), version.passages()
    first, *_ = training = asked_questions(questions, TRAIN)
    copy = replace(first, question_id="copy", passage_id="copy")
    blank = replace(first, question_id="blank", answer=Answer(), validated_answers=())
    texts["copy"] = texts[first.passage_id].upper()
    version = altered(
        version,
        tmp_path,
        passages=to_table(Passage, [Passage(*row) for row in texts.items()]),
        questions=to_table(Question, [*questions, copy, blank]),
    )
    parts = make_folds(version, planned(version), None, range(1), tmp_path)
    expected = [*training, *asked_questions(questions, VALIDATION), copy]
    scored = [question.question_id for fold in parts for question in fold.scored]
    assert len(parts) == 3 and sorted(scored) == sorted(q.question_id for q in expected if q.golds)
    for fold in parts:
        kept = {q for q in fold.version.questions() if q.split == TRAIN}
        assert kept <= set(version.questions())
        assert not passages_of(version, kept) & passages_of(version, fold.scored)
        ids = {question.question_id for question in kept}
        assert fold.version.pairs() == [p for p in version.pairs() if p.question_id in ids]
        assert {pair.partner_id for pair in fold.version.pairs()} <= ids
        partnered = {row.question_id for row in (*version.pairs(), *version.probes())}
        held = {question.question_id for question in fold.scored}
        assert {probe.question_id for probe in fold.version.probes()} == held & partnered
    dealt = make_folds(version, planned(version), None, range(3), tmp_path)
    assert len({fold.version.id for fold in dealt}) > 3


def test_enough_validation_questions_are_scored_alone(version, tmp_path, monkeypatch):
    validation = asked_questions(version.questions(), VALIDATION)
    monkeypatch.setattr(folds, "ENOUGH_QUESTIONS", len(validation))
    [fold] = make_folds(version, planned(version), None, range(1), tmp_path)
    assert (fold.version, fold.scored) == (version, validation)
    parts = make_folds(version, planned(version, paper_set_only=True), 2, range(1), tmp_path)
    assert {question.paper_set for fold in parts for question in fold.scored} == {True}


def test_what_the_first_weights_were_trained_on_is_not_scored(
    ablate, version, models, tmp_path_factory, tmp_path
):
    folder = tmp_path_factory.mktemp("earlier")
    validation = asked_questions(version.questions(), VALIDATION)
    taught = [q for q in validation if q.passage_id == validation[0].passage_id]
    questions = [replace(q, split=TRAIN) if q in taught else q for q in version.questions()]
    other = altered(version, folder, questions=to_table(Question, questions))
    settings = TINY | {"encoder": models / "bert", "pairs": "none"}
    paired_nmn.train(other.path, folder / "run", **settings)
    status, printed, _ = ablate("--init", folder / "run", "--set=max_steps=1", "--folds=1")
    assert status == 0 and f" {len(validation) - len(taught)} questions on " in printed
    assert Run.open(tmp_path / "all" / "seed-0").settings.pairs == "all"


@pytest.mark.parametrize(
    ("flag", "message"),
    {
        "--seeds=1": "one seed gives no interval",
        "--jobs=0": "--jobs 0: expected 1 or more",
        "--folds=0": "--folds 0: expected 1 or more",
        "--folds=99": "--folds 99 needs 99 passages",
        "--pairs=none": "is already a row",
        "--pairs=generated": "has no 'generated' pairs",
        "--set=pair-weight=0": "is already the row untied",
        "--set=model=mtmsn": "has no steps for pairs to tie",
        "--set=validate_every=1": "choose the weights",
        "--set=jobs=2": "no setting is called 'jobs'",
    }.items(),
)
def test_what_cannot_give_an_answer_is_refused_before_training(ablate, tmp_path, flag, message):
    status, printed, error = ablate("--folds=1", flag)
    assert (status, printed) == (1, "") and message in error
    assert not list(tmp_path.rglob("run.json"))


def test_too_few_pairs_and_a_busy_folder_are_refused(version, tmp_path):
    for count, message in enumerate(["has no pairs", "lie on too few passages"]):
        few = altered(version, tmp_path, pairs=to_table(Pair, version.pairs()[:count]))
        with pytest.raises(InputError, match=message):
            paired_nmn.ablate(few.path, tmp_path / "out")
    with claim(tmp_path), pytest.raises(InputError, match="another process"):
        paired_nmn.ablate(version.path, tmp_path)


def test_pairs_that_training_leaves_out_give_no_verdict(ablate, version, tmp_path_factory):
    paired = {pair.question_id for pair in version.pairs()}
    questions = [replace(q, paper_set=q.question_id not in paired) for q in version.questions()]
    other = altered(version, tmp_path_factory.mktemp("v"), questions=to_table(Question, questions))
    limits = ("--folds=1", "--set", "paper_set_only=true", "max_steps=1")
    status, printed, error = ablate("--artifact", other.path, *limits)
    assert (status, printed) == (1, "") and "leave out every question that has a partner" in error


def test_the_verdict_says_what_the_interval_does():
    assert verdict("it", "us", Difference(3, 1, 5), "F1") == "It helps us, by 1.0 to 5.0 F1."
    assert verdict("it", "us", Difference(-3, -5, -1), "F1") == "It hurts us, by 1.0 to 5.0 F1."
    assert verdict("it", "us", Difference(0, 0, 0), "F1").startswith("Nothing can be said")
    unsure = verdict("it", "us", Difference(2, -1, 5), "F1")
    assert "No effect of it on us is shown: it may cost 1.0 F1, or add 5.0" in unsure
    assert "a gain under 3.0 passes for noise" in unsure


def test_the_steps_and_the_answers_are_judged_apart_and_only_if_learned():
    def judged(baseline, tied):
        rng, runs = random.Random(0), {}
        for row, levels in {"none": (40, 9, 20), "untied": (40, 9, 20), "all": (40, *tied)}.items():
            measures = dict(zip(("f1", "disagreement", "net_agreement"), levels, strict=True))
            runs[row] = [
                {k: {p: (x + rng.random(), 1) for p in "abcdef"} for k, x in measures.items()}
                | {"faithfulness": None}
                for _ in range(3)
            ]
        return str(Ablation.of("v", 1, runs, baseline))

    honest, vague = judged(30, tied=(2, 50)), judged(30, tied=(0, 0))
    assert "No effect of the paired loss on the answers" in honest
    assert "The paired loss helps the steps" in honest and "loss hurts the steps" in vague
    assert "have not learned" in (lost := judged(45, tied=(2, 50))) and "No effect" not in lost
