"""The batches of a run, in an order that its seed fixes. Each is shown several times, because a
network learns faster than strips can be drawn.
"""

import random
from collections import deque
from collections.abc import Iterator

import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from export.recognizer.batches import Batch, Batches


class _Drawn(IterableDataset[Batch]):
    def __init__(self, batches: Batches, seed: int, pixels: int) -> None:
        self.batches, self.seed, self.pixels = batches, seed, pixels

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        return self.batches.stream(self.seed + (worker.id if worker else 0), self.pixels)


def drawn(batches: Batches, seed: int, pixels: int, workers: int) -> Iterator[Batch]:
    """From each worker in turn, or from this process if there are none. A worker's death raises."""
    return iter(DataLoader(_Drawn(batches, seed, pixels), batch_size=None, num_workers=workers))


def replayed(
    fresh: Iterator[Batch], showings: int, delay: int, seed: int, device: torch.device
) -> Iterator[Batch]:
    """Each batch `showings` times, `delay` fresh ones apart, and every other time as a negative."""
    rng = random.Random(seed)
    kept: deque[Batch] = deque(maxlen=(showings - 1) * delay + 1)
    for batch in fresh:
        # The copy frees the shared memory that a worker sent it in.
        kept.append(Batch(*(part.to(device, copy=True) for part in batch)))
        for showing in range(showings):
            age = showing * delay
            if age >= len(kept) and rng.random() * age > len(kept):
                continue  # early in a run, few are old enough
            old = kept[-1 - age] if age < len(kept) else rng.choice(kept)
            yield old._replace(strips=-old.strips) if showing % 2 else old
