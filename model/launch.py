"""Starting or resuming a run: the steps around the loop."""

import json
from collections.abc import Callable
from contextlib import ExitStack, closing, nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import torch

from model.base import BaseNetwork, BaseObjective
from model.confidence import Weights, fitted
from model.core import metric
from model.core.errors import InputError
from model.core.files import claim
from model.core.output.terminal import warn
from model.core.pretrained.devices import describe_device
from model.core.pretrained.hub import model_revision
from model.core.tables import MADE_UP, VALIDATION, Question
from model.core.text import passage_identity
from model.core.versions import Version
from model.evaluation.overlap import unseen_questions
from model.evaluation.predict import Predictor
from model.evaluation.scores import asked_questions, headline
from model.networks import outside_code
from model.objectives.examples import Example
from model.objectives.preparation import build_examples
from model.runs import CALIBRATION, CHECKPOINT, Run, TrainedOn
from model.settings import Settings
from model.training.batches import epoch_batches
from model.training.distributed import World, join_world
from model.training.folder import complete_folder, start_folder
from model.training.loop import Trainer
from model.training.metrics import MetricsLog
from model.training.request import Request, check_free, chosen_sources

# Given a predictor on the network in training, it returns what measures that after each epoch.
Watch = Callable[[Predictor], Callable[[], dict[str, float]]]


@dataclass(frozen=True)
class _Data:
    examples: list[Example]
    counts: dict[str, Any]  # of what is used, and what is left out
    trained_on: TrainedOn
    validation: list[Question]  # which choose the weights
    validation_facts: dict[str, Any]
    written: list[Question]  # on held-out documents, which only help to fit the confidence


def train(request: Request, device: str = "auto", watch: Watch | None = None) -> bool:
    """Train to the end. Returns whether this process is the one that wrote the run."""
    run = request.run
    with join_world(device) as world, ExitStack() as held:
        world.gather(None)  # every process has checked the folder before the leader writes to it
        if world.leads:
            run.path.mkdir(parents=True, exist_ok=True)
            if not held.enter_context(claim(run.path)):
                raise InputError(f"{run.path}: another process is training there")
            if not request.resumed:
                check_free(run.path, request.overwrite)
        _train(run, request.version, request.resumed, world, watch)
        return world.leads


def _train(run: Run, version: Version, resumed: bool, world: World, watch: Watch | None) -> None:
    restoring = resumed and _can_restore(run, world)
    earlier = None if restoring else run.start()
    network = _first_network(run, earlier, restoring).to(world.device)
    data = _read(run, version, network, run if restoring else earlier)
    if earlier:
        run.record[CALIBRATION] = network.calibration
    objective = run.parts().objective(network)
    _try_outside_code(objective, data.examples)
    trainer = Trainer(objective, data.examples, world, run.parts().clip)
    predictor = Predictor(network, version.passages())
    validate = partial(_validate, predictor, data, run.record.get(CALIBRATION), world)
    saved_line = _restore(trainer, run, len(data.validation), validate) if restoring else None
    # Only now is the folder touched, so that a typo never costs an earlier run.
    if world.leads:
        _announce(version, network, data, world)
        _write_folder(run, network, data, world, restoring)
    if not restoring and not earlier:
        _pretrain(objective, trainer, run)
    network.train()  # restoring may have validated
    trainer.work_ahead()
    predictor.expect(world.share(data.validation))
    with (
        closing(MetricsLog(run.path, saved_line, resumed)) if world.leads else nullcontext() as log
    ):
        trainer.fit(run, validate, log, watch(predictor) if watch else dict)
    if world.leads:
        run.save(result=asdict(trainer.progress))
        (run.path / CHECKPOINT).unlink()


def _can_restore(run: Run, world: World) -> bool:
    for kind in ("module", "term"):
        run.check_outside_code(kind, outside_code())
    seen = world.gather((run.path / CHECKPOINT).exists())
    if any(seen) != all(seen):
        raise InputError(f"{run.path}: only some processes see {CHECKPOINT}; share the folder")
    return seen[0]


def _first_network(run: Run, earlier: Run | None, restoring: bool) -> BaseNetwork:
    torch.manual_seed(run.settings.seed)
    if earlier:
        return earlier.fill(earlier.blank_network(run.parts()))
    return run.blank_network() if restoring else run.parts().network(None, run.record["modules"])


def _read(run: Run, version: Version, network: BaseNetwork, source: Run | None) -> _Data:
    """`source` is the run that the first weights come from."""
    passages, questions = version.passages(), version.questions()
    sources = chosen_sources(run.settings.pairs, version)
    pairs = [pair for pair in version.pairs() if pair.source in sources]
    tables = passages, questions, pairs, version.marks()
    examples, counts = build_examples(network, *tables, run.parts().bare_rules)
    if not examples:
        raise InputError(
            f"{version.path}: no training question has both a program and a usable answer; "
            f"left out: {json.dumps(counts['left_out'])}"
        )
    trained_on = source.trained_on(version) if source else {}
    own = map(passage_identity, {example.item.passage.text for example in examples})
    trained_on[version.id] = sorted({*own, *(trained_on.get(version.id) or ())})
    asked = asked_questions(questions, VALIDATION)
    unseen = unseen_questions(asked, version, trained_on)
    name, chosen = headline(unseen, run.settings.paper_set_only)
    facts = {"headline": name, "questions": len(chosen), "left_out": len(asked) - len(unseen)}
    written = [q for q in questions if q.split == VALIDATION and q.program_rule == MADE_UP]
    return _Data(examples, counts, trained_on, chosen, facts, written)


def _try_outside_code(objective: BaseObjective, examples: list[Example]) -> None:
    if any(outside_code().values()):
        with torch.random.fork_rng(devices=[]), torch.no_grad():
            batch = epoch_batches(examples, objective.network.settings, 0)[0]
            objective(batch, objective.totals(batch))


def _validate(
    predictor: Predictor, data: _Data, earlier: Weights | None, world: World
) -> metric.Score:
    """It also fits the network's confidence to these answers."""
    questions = [*data.validation, *data.written]
    mine = list(world.share(questions))
    own = zip(mine, predictor.predict(mine), strict=True)
    parts = world.gather({q.question_id: (p.answer, p.signs) for q, p in own})
    answers = {key: answer for part in parts for key, (answer, _) in part.items()}
    signs = {key: found for part in parts for key, (_, found) in part.items()}
    judged = [q for q in questions if q.golds and not metric.is_declined(answers[q.question_id])]
    scores = [metric.score_one(q, answers[q.question_id])[0] for q in judged]
    predictor.network.calibration = (
        fitted([signs[q.question_id] for q in judged], scores, earlier) if judged else earlier
    )
    return metric.score(data.validation, answers)


def _restore(
    trainer: Trainer, run: Run, questions: int, validate: Callable[[], metric.Score]
) -> dict[str, Any] | None:
    saved_line = trainer.restore(run)
    if trainer.progress.best_step and trainer.progress.chosen_on != questions:
        trainer.rescore(run, validate)
    return saved_line


def _announce(version: Version, network: BaseNetwork, data: _Data, world: World) -> None:
    settings, device = network.settings, describe_device(world.device)
    print(f"Training on version {version.id}, on {device}: {json.dumps(data.counts)}", flush=True)
    frozen = not any(
        weight.requires_grad for part in network.delicate_parts() for weight in part.parameters()
    )
    if frozen and settings.learning_rate != Settings.learning_rate:
        warn("learning_rate does nothing, as the encoder is frozen; lower frozen_share")
    if settings.adapter_rank and settings.frozen_share == 1:
        warn("the adapters learn nothing, as the encoder is frozen; lower frozen_share")
    if (idle := world.size - settings.batch_questions) > 0:
        warn(
            f"batch_questions is {settings.batch_questions}, which leaves {idle} of the "
            f"{world.size} processes idle"
        )


def _write_folder(
    run: Run, network: BaseNetwork, data: _Data, world: World, restoring: bool
) -> None:
    if not restoring:
        own = (
            {}
            if "init" in run.record
            else {"encoder_revision": model_revision(run.settings.encoder)}
        )
        start_folder(run, network, outside=outside_code(), **own)
    machine = {"device": world.device.type, "processes": world.size}
    facts = {"data": data.counts, "validation": data.validation_facts, **machine}
    complete_folder(run, network, data.trained_on, **facts)


def _pretrain(objective: BaseObjective, trainer: Trainer, run: Run) -> None:
    accuracies = objective.pretrain(trainer.examples, quiet=not trainer.world.leads)
    if accuracies:
        trainer.world.synchronise(trainer.network)
    if accuracies and trainer.world.leads:
        run.save(pretraining_accuracy=accuracies)
        trainer.save(run)
