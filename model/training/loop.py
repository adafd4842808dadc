"""The training loop.

Batches, the learning rate and dropout are all functions of the seed and the step, so a checkpoint
needs only weights, optimiser state and a few counters to continue exactly.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from itertools import chain
from threading import Event
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from model.base import BaseExample, BaseObjective
from model.core.errors import InputError, Terminated
from model.core.metric import Score
from model.runs import CALIBRATION, CHECKPOINT, WEIGHTS, Run
from model.training.batches import divide, epoch_batches
from model.training.checkpoints import load_checkpoint, save_checkpoint
from model.training.distributed import World
from model.training.metrics import MetricsLog
from model.training.termination import deferred_sigterm
from model.weights import trained_weights, write_tensors

WARMUP_SHARE = 0.05


@dataclass
class Progress:
    step: int = 0  # updates done
    best_step: int = 0
    best_f1: float | None = None
    chosen_on: int = 0  # the number of validation questions behind that
    stale_epochs: int = 0
    seconds: float = 0.0


class Trainer:
    def __init__(
        self, objective: BaseObjective, examples: Sequence[BaseExample], world: World, clip: float
    ) -> None:
        self.network = network = objective.network
        self.examples, self.world, self.clip = examples, world, clip
        self.settings = settings = network.settings
        self.objective, self.totals = world.wrap(objective.train()), objective.totals
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        delicate = {weight for part in network.delicate_parts() for weight in part.parameters()}
        self.rates = (settings.learning_rate, settings.head_learning_rate)
        groups = [
            {"params": [weight for weight in self.weights if weight in delicate]},
            {"params": [weight for weight in self.weights if weight not in delicate]},
        ]
        self.optimizer = torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True)
        self.steps_per_epoch = len(epoch_batches(examples, settings, 0))
        planned = settings.epochs * self.steps_per_epoch
        self.total_steps = min(planned, settings.max_steps or planned)
        self.expect = objective.expect
        self.progress = Progress()
        self.saved_at = time.monotonic()
        self.signalled = Event()  # SIGTERM has reached this process
        self.stopping = False  # it had reached any of them by the last update

    def work_ahead(self) -> None:
        """Call this after `restore`, since what is worked out depends on the weights."""
        self.expect(self._planned_examples())

    def _planned_examples(self) -> Iterator[BaseExample]:
        """In an order that no seed decides, unless the run is shorter than an epoch."""
        if self.total_steps < self.steps_per_epoch:
            return chain(*epoch_batches(self.examples, self.settings, 0)[: self.total_steps])
        epochs = range(math.ceil(self.total_steps / self.steps_per_epoch))
        return (example.in_epoch(epoch) for epoch in epochs for example in self.examples)

    def restore(self, run: Run) -> dict[str, Any] | None:
        """Returns the saved update's log line, which a kill may have kept from the log."""
        saved = load_checkpoint(self.network, self.optimizer, run)
        line = saved.pop("line")
        self.progress = Progress(**saved)
        return line

    def rescore(self, run: Run, validate: Callable[[], Score]) -> None:
        """Score the kept weights again, since they were chosen on other questions."""
        run.fill(self.network)
        score = validate()
        self.restore(run)
        self.progress.best_f1 = score.f1 if score.questions else None
        self.progress.chosen_on = score.questions

    def save(self, run: Run, line: dict[str, Any] | None = None) -> None:
        if self.world.leads:
            progress = asdict(self.progress) | {"line": line}
            save_checkpoint(self.network, self.optimizer, progress, run.path / CHECKPOINT)
        self.saved_at = time.monotonic()

    def fit(
        self,
        run: Run,
        validate: Callable[[], Score],
        log: MetricsLog | None,
        observe: Callable[[], dict[str, float]] = dict,
    ) -> None:
        """What `observe` gives is logged after each epoch."""
        progress = self.progress
        shown: dict[str, Any] = {}
        with (
            deferred_sigterm() as self.signalled,
            tqdm(
                desc="Training",
                initial=progress.step,
                total=self.total_steps,
                disable=not self.world.leads,
                mininterval=1,
            ) as bar,
        ):
            for epoch, batch, last in self._remaining_batches():
                started = time.perf_counter()
                terms = self.update(batch)
                line: dict[str, Any] = {"step": progress.step, "epoch": epoch + 1, **terms}
                line["questions_per_second"] = len(batch) / (time.perf_counter() - started)
                due = (epoch + 1) % self.settings.validate_every == 0
                if (last and due) or progress.step == self.total_steps:
                    line |= self._validate(run, validate)
                progress.seconds += time.perf_counter() - started
                line |= observe() if last else {}
                if last or self.stopping or self._checkpoint_is_due():
                    line["checkpoint"] = True
                    self.save(run, line)
                if log:
                    log.write(line)
                shown |= {k: v for k, v in line.items() if k in ("epoch", "loss", "validation_f1")}
                bar.set_postfix(shown, refresh=False)
                bar.update()
                if self.stopping:
                    self.world.gather(None)  # once one process ends, torchrun kills the others
                    raise Terminated

    def _checkpoint_is_due(self) -> bool:
        if minutes := self.settings.checkpoint_minutes:
            return time.monotonic() - self.saved_at >= 60 * minutes
        return self.progress.step % self.settings.checkpoint_every == 0

    def _remaining_batches(self) -> Iterator[tuple[int, list[BaseExample], bool]]:
        """Each batch with its epoch, and whether it ends that epoch or the run."""
        progress = self.progress
        while progress.step < self.total_steps and progress.stale_epochs < self.settings.patience:
            epoch, done = divmod(progress.step, self.steps_per_epoch)
            batches = epoch_batches(self.examples, self.settings, epoch)
            batches = batches[done : done + self.total_steps - progress.step]
            yield from ((epoch, batch, batch is batches[-1]) for batch in batches)

    def update(self, batch: Sequence[BaseExample]) -> dict[str, float]:
        """One step of the optimiser. Returns the loss, its terms and the gradient's norm."""
        step, world = self.progress.step, self.world
        torch.manual_seed(hash((self.settings.seed, step, world.rank)))
        if not self.network.training:
            self.network.train()
        names, losses = self._accumulate_gradients(batch)
        norm = torch.nn.utils.clip_grad_norm_(self.weights, self.clip)
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * self._rate_factor(step)
        self.optimizer.step()
        self.optimizer.zero_grad()
        # A read waits for the device, so there is one, when all the work has been queued.
        shared = world.total(torch.cat([losses, losses.new_full([1], self.signalled.is_set())]))
        *values, signals, gradient_norm = torch.cat([shared, norm[None]]).tolist()
        self.stopping = signals > 0
        report = {f"{name}_loss": value for name, value in zip(names, values, strict=True)}
        report |= {"loss": sum(values), "gradient_norm": gradient_norm}
        for name, value in report.items():
            if not math.isfinite(value):
                raise InputError(
                    f"update {step + 1}: {name} is not finite ({value}); the weights on disk are "
                    "untouched. Try a lower learning_rate and head_learning_rate"
                )
        self.progress.step += 1
        return report

    def _accumulate_gradients(self, batch: Sequence[BaseExample]) -> tuple[list[str], Tensor]:
        """Run this process's share, part by part. Returns the terms' names and values."""
        mine, totals, losses = self.world.share(batch), self.totals(batch), []
        # Every process must take part in the backward pass, even one left without a question.
        parts = divide(mine, min(self.settings.accumulate, len(mine))) or [batch[:1]]
        for part in parts:
            # Processes exchange gradients once, after their last parts.
            early = self.world.size > 1 and part is not parts[-1]
            with self.objective.no_sync() if early else nullcontext():  # type: ignore[operator]
                terms = self.objective(part, totals)
                values = torch.stack(list(terms.values())) * bool(mine)
                (values.sum() * self.world.size).backward()  # they average; we want the sum
            losses.append(values.detach())
        return list(terms), torch.stack(losses).sum(0)

    def _rate_factor(self, step: int) -> float:
        if self.settings.schedule == "constant":
            return 1.0
        warmup = max(WARMUP_SHARE * self.total_steps, 1)
        return min((step + 1) / warmup, 1 - step / self.total_steps)

    def _validate(self, run: Run, validate: Callable[[], Score]) -> dict[str, Any]:
        """Keep the weights if they are the best so far. With nothing to score, the newest are."""
        progress, score = self.progress, validate()
        better = progress.best_f1 is None or score.f1 > progress.best_f1
        progress.stale_epochs = 0 if better else progress.stale_epochs + 1
        # Pairs go on teaching skills that validation never asks for, after it is solved.
        if better or (self.settings.keep_later and score.f1 == progress.best_f1):
            progress.best_f1 = score.f1 if score.questions else None
            progress.best_step, progress.chosen_on = progress.step, score.questions
            if self.world.leads:
                note = {CALIBRATION: self.network.calibration}
                write_tensors(run.path / WEIGHTS, trained_weights(self.network), note)
        return {f"validation_{name}": value for name, value in asdict(score).items()}
