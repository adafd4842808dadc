"""Starting or resuming a run: the steps around the loop."""

import json
from contextlib import ExitStack
from dataclasses import asdict
from importlib import metadata

import torch

from model.core import metric
from model.core.errors import InputError
from model.core.files import claim, follow_umask
from model.core.language import MODULES, parse
from model.core.output.terminal import warn
from model.core.pretrained.devices import describe_device
from model.core.pretrained.hub import model_revision
from model.core.tables import TRAIN, VALIDATION, Question
from model.core.versions import Version
from model.evaluation.overlap import warn_of_overlap
from model.evaluation.predict import Predictor
from model.evaluation.scores import asked_questions, headline_questions
from model.networks import build_network, build_objective, outside_code
from model.nmn.network import Network
from model.objectives.preparation import build_examples
from model.objectives.pretraining import pretrain
from model.runs import CHECKPOINT, ENCODER, Run, clear_outputs
from model.settings import Settings
from model.training.batches import epoch_batches
from model.training.distributed import World, join_world
from model.training.loop import Trainer
from model.training.metrics import MetricsLog
from model.training.request import Request, check_free, chosen_sources
from model.weights import load_weights


def train(request: Request, device: str = "auto") -> bool:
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
        _train(run, request.version, request.resumed, world)
        return world.leads


def _train(run: Run, version: Version, resumed: bool, world: World) -> None:
    settings = run.settings
    seen = world.gather(resumed and (run.path / CHECKPOINT).exists())
    if any(seen) != all(seen):
        raise InputError(f"{run.path}: only some processes see {CHECKPOINT}; share the folder")
    restoring, modular = seen[0], settings.model == "nmn"  # the baseline has no modules
    for kind in ("module", "term") if resumed else ():
        run.check_outside_code(kind, outside_code())
    torch.manual_seed(settings.seed)
    earlier = None if restoring else run.start()
    network = (run.blank_network() if restoring else _first_network(run, earlier)).to(world.device)
    passages, questions = version.passages(), version.questions()
    beyond = _beyond_modules(questions, run.record["modules"]) if modular else set()
    questions = [question for question in questions if question.question_id not in beyond]
    sources = chosen_sources(settings.pairs, version) if modular else []
    pairs = [p for p in version.pairs() if p.source in sources and p.partner_id not in beyond]
    examples, counts = build_examples(network, passages, questions, pairs, version.marks())
    if not examples:
        raise InputError(
            f"{version.path}: no training question has both a program and a usable answer"
        )
    objective = build_objective(network, passages, questions)
    if any(outside_code().values()):  # a fault in a user's code must not cost an earlier run
        with torch.random.fork_rng(devices=[]), torch.no_grad():
            trial = epoch_batches(examples, settings, 0)[0]
            objective(trial, objective.totals(trial))
    held_out = headline_questions(asked_questions(questions, VALIDATION))
    if world.leads:
        device = describe_device(world.device)
        print(f"Training on version {version.id}, on {device}: {json.dumps(counts)}", flush=True)
        if beyond:
            warn(f"{len(beyond):,} questions are left out: they need modules that this run lacks")
        if settings.learning_rate != Settings.learning_rate and not _trains_encoder(network):
            warn("learning_rate does nothing, as the encoder is frozen; lower frozen_share")
        if world.size > settings.batch_questions:
            warn(
                f"batch_questions is {settings.batch_questions}, which leaves "
                f"{world.size - settings.batch_questions} of the {world.size} processes idle"
            )
        if earlier:
            warn_of_overlap(earlier, held_out, passages, version.path.parent.parent)
        _prepare_folder(run, network, restoring, earlier)
        run.save(data=counts, device=world.device.type, processes=world.size)

    untrained = modular and not restoring and not earlier
    accuracies = pretrain(network, examples, not world.leads) if untrained else {}
    trainer = Trainer(network, examples, world, objective)
    saved_line = trainer.restore(run) if restoring else None
    if accuracies and world.leads:
        run.save(pretraining_accuracy=accuracies)
        trainer.save(run)
    trainer.work_ahead()

    predictor = Predictor(network, passages)

    def validate() -> metric.Score:
        parts = world.gather(predictor.answers(world.share(held_out)))
        return metric.score(held_out, {key: text for part in parts for key, text in part.items()})

    log = MetricsLog(run.path, saved_line, resumed) if world.leads else None
    try:
        trainer.fit(run, validate, log)
    finally:
        if log:
            log.close()
    if world.leads:
        run.save(result=asdict(trainer.progress))
        (run.path / CHECKPOINT).unlink()


def _trains_encoder(network: Network) -> bool:
    return any(weight.requires_grad for weight in network.encoder.parameters())


def _first_network(run: Run, earlier: Run | None) -> Network:
    if not earlier:
        return build_network(run.settings, None, run.record["modules"])
    network = earlier.blank_network(run.settings)
    load_weights(network, earlier.weights_file)
    return network


def _beyond_modules(questions: list[Question], modules: list[str]) -> set[str]:
    """The training questions whose programs call a module that came after the run's weights."""
    lacking = MODULES.keys() - modules
    return {
        question.question_id
        for question in questions
        if lacking and question.split == TRAIN and question.program
        if any(node.module in lacking for node in parse(question.program).post_order())
    }


def _prepare_folder(run: Run, network: Network, restoring: bool, earlier: Run | None) -> None:
    """Called only once all input has been read, so that a typo never costs an earlier run."""
    for leftover in run.path.glob(".tmp-*"):
        leftover.unlink()
    if not restoring:
        clear_outputs(run.path)
        libraries = {name: metadata.version(name) for name in ("torch", "transformers")}
        revision = (
            earlier.record.get("encoder_revision")
            if earlier
            else model_revision(run.settings.encoder)
        )
        run.save(encoder_revision=revision, libraries=libraries, outside=outside_code())
        network.encoder.save(run.path / ENCODER)
        for path in (run.path / ENCODER).rglob("*.safetensors"):  # the reader's
            follow_umask(path)
