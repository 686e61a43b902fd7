"""Large batches for a GPU, which learns several times faster than strips can be drawn."""

import random
import threading
from collections import defaultdict, deque
from collections.abc import Iterator

import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from export.recognizer.batches import Batch, Batches

PIECE_PIXELS = 80_000  # the summed width of what a worker sends at a time
KEPT = 600  # pieces of each width: about 20 GB in all


class _Pieces(IterableDataset[Batch]):
    def __init__(self, batches: Batches, seed: int) -> None:
        self.batches, self.seed = batches, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        return self.batches.stream(self.seed + (worker.id if worker else 0), PIECE_PIXELS)


class Replay:
    """Worker processes draw strips without pause, and the recent ones are kept on the device."""

    def __init__(self, batches: Batches, seed: int, workers: int, device: torch.device) -> None:
        self.device, self.drawn = device, 0
        self._rng = random.Random(seed)
        self._kept: defaultdict[int, deque[Batch]] = defaultdict(lambda: deque(maxlen=KEPT))
        self._widths: deque[int] = deque(maxlen=KEPT)
        self._ready, self._closed = threading.Event(), False
        loader = DataLoader(
            _Pieces(batches, seed),
            batch_size=None,
            num_workers=workers,
            pin_memory=device.type == "cuda",
            in_order=False,
        )
        pieces = iter(loader)
        self._keeper = threading.Thread(target=self._keep, args=(pieces,), daemon=True)
        self._keeper.start()

    def _keep(self, pieces: Iterator[Batch]) -> None:
        for piece in pieces:
            moved = Batch(*(part.to(self.device, non_blocking=True, copy=True) for part in piece))
            width = piece.pixels.shape[3]
            self._kept[width].append(moved._replace(lengths=piece.lengths.clone()))
            self._widths.append(width)
            self.drawn += len(piece.kinds)
            self._ready.set()
            if self._closed:
                return

    def close(self) -> None:
        self._closed = True
        self._keeper.join()

    def batch(self, pieces: int) -> Batch:
        """Pieces of one width, about half of their strips as negatives."""
        while self._keeper.is_alive():
            if self._ready.wait(1):
                break
        else:
            raise RuntimeError("the workers that draw strips have stopped")
        chosen = self._rng.choices(self._kept[self._rng.choice(self._widths)], k=pieces)
        batch = Batch(*(torch.cat(parts) for parts in zip(*chosen, strict=True)))
        negative = torch.rand(len(batch.kinds), 1, 1, 1, device=batch.pixels.device) < 0.5
        return batch._replace(pixels=torch.where(negative, 255 - batch.pixels, batch.pixels))
