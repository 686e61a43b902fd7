"""The training loop, which is the same on a processor and on a GPU."""

import copy
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import torch
from torch import nn
from tqdm import trange

from export.recognizer.batches import Batch
from export.recognizer.checkpoint import Checkpoint
from export.recognizer.network import Network
from export.recognizer.objective import loss_of
from export.recognizer.student import Student
from export.training.optimizer import Optimizer

# A batch holds one width, so its statistics are not those that reading uses. Below the first of
# these learning rates they are averaged over more batches. Below the second they are fixed.
STEADY_BELOW, FIXED_BELOW = 0.0028, 0.0021
QUICK, STEADY = 0.03, 0.004  # the weight of one batch in the statistics
REFINING_ADAM_SHARE = 3.0  # the head and the scales can move far without harm to the features
WHITENING_BATCHES = 24
WARM_UP = 0.02  # of a run
AVERAGE_STEPS = 500  # the weights that are saved are averaged over about this many
LOSS_STEPS = 100  # the loss that is shown is averaged over about this many


class Schedule(NamedTuple):
    steps: int
    rates: tuple[float, float]  # the first and the last; it falls linearly between them
    batches: int  # to a step, each of one width
    frozen: int  # how many of the first layers don't learn
    save_every: int  # steps

    def rate(self, step: int) -> float:
        first, last = self.rates
        return first + (last - first) * step / self.steps


def _settle(student: Student, rate: float) -> None:
    for module in student.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = QUICK if rate > STEADY_BELOW else STEADY
            module.train(rate > FIXED_BELOW and module.weight.requires_grad)


def _optimizer(student: Student, batches: Iterator[Batch], schedule: Schedule) -> Optimizer:
    """When refining, nothing decays: fixed statistics no longer make up for smaller weights."""
    if not schedule.frozen:
        return Optimizer(student)
    samples = [batch.strips.float() for batch in islice(batches, WHITENING_BATCHES)]
    whiteners = student.whiteners(samples)
    return Optimizer(student, REFINING_ADAM_SHARE, weight_decay=0, whiteners=whiteners)


def _follow(average: Student, student: Student, share: float) -> None:
    latest = student.state_dict()
    for name, mean in average.state_dict().items():
        if mean.is_floating_point():
            mean.lerp_(latest[name], share)


def _with_effort(start: Checkpoint, device: torch.device, seconds: float) -> Checkpoint:
    if device.type == "cpu":
        return start._replace(core_seconds=start.core_seconds + seconds)
    return start._replace(gpu_seconds=start.gpu_seconds + seconds)


def train(
    start: Checkpoint,
    batches: Iterator[Batch],
    schedule: Schedule,
    device: torch.device,
    path: Path,
    teacher: Network | None = None,
) -> Checkpoint:
    """Train, saving to `path` now and then and at the end. The clock only records the effort."""
    student = Student(start.network, schedule.frozen).to(device)
    average = copy.deepcopy(student)
    guide = Student(teacher, 0).to(device).eval() if teacher else None
    optimizer, mean_loss = _optimizer(student, batches, schedule), torch.zeros((), device=device)
    clock = time.process_time if device.type == "cpu" else time.monotonic
    began, strips, saved = clock(), start.strips, start
    for step in (bar := trange(1, schedule.steps + 1, unit="step", mininterval=5)):
        rate = schedule.rate(step - 1)
        _settle(student, rate)
        student.zero_grad()
        for batch in islice(batches, schedule.batches):
            loss = loss_of(student, batch, guide)
            torch.autograd.backward(loss / schedule.batches)
            mean_loss.lerp_(loss.detach(), 1 / (schedule.batches * min(step, LOSS_STEPS)))
            strips += len(batch.kinds)
        optimizer.step(rate * min(step / (WARM_UP * schedule.steps), 1))
        _follow(average, student, 1 / min(AVERAGE_STEPS, 1 + step / 4))
        if step % schedule.save_every == 0 or step == schedule.steps:
            if not mean_loss.isfinite():
                raise FloatingPointError("training has diverged: lower the learning rate")
            saved = _with_effort(start, device, clock() - began)
            saved = saved._replace(network=average.learned(), strips=strips)
            saved.save(path)
            bar.set_postfix_str(f"{saved}, loss {mean_loss:.3f}")
    return saved
