"""Train the text map on labelled photos and drawn scenes."""

import random
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tqdm import tqdm, trange

from export.datasets import Crop, load_crops, load_photos
from export.detector.text_map.drawn import SceneDrawer
from export.detector.text_map.examples import Example, batch_of, cropped, ink_quad, labelled
from export.detector.text_map.network import Network, losses
from export.detector.text_map.sheets import SheetMaker
from export.detector.text_map.ship import ship
from export.synth.camera import Backgrounds
from export.synth.fonts import Catalogue
from export.synth.phrases import Phrases
from export.synth.scenes import SceneMaker
from export.synth.typeset import Typesetter
from export.training.optimizer import Optimizer, has_bfloat16
from export.training.options import training_parser

CROPS = 32  # in a batch
CROPPED_SHARE = 0.02  # of the crops, for pictures that one word fills
WEIGHTS = Path("export/weights/text-map.pt")


class PhotoSet(NamedTuple):
    share: float  # of the crops
    tightness: float  # the share of a box's height that the print takes
    complete: bool = True
    weight: float = 1


PHOTO_SETS = {
    "icdar2013": PhotoSet(0.13, 1.0),
    "icdar2015": PhotoSet(0.07, 0.8, weight=1.3),
    "icdar2015_rest": PhotoSet(0.14, 0.8, weight=1.3),
    "msra": PhotoSet(0.07, 0.85),
    "aumstr": PhotoSet(0.05, 0.85),
    "korean": PhotoSet(0.02, 0.9),
    "scans": PhotoSet(0.05, 0.8, weight=0.6),
    "svt": PhotoSet(0.03, 0.72, complete=False),
}


class Pool(NamedTuple):
    share: float
    examples: list[Example]


def _level_words(train: Path) -> list[Crop]:
    """Those whose characters' boxes show that an upright box fits them."""
    words = [word for word in load_crops(train / "words_iiit5k.zip") if word.characters]
    return [
        word
        for word in words
        if np.ptp(ink_quad(word)[:, 1]) < 1.3 * max(box[3] for box in word.characters)
    ]


def photo_pools(train: Path) -> list[Pool]:
    pools = [Pool(CROPPED_SHARE, list(map(cropped, _level_words(train))))]
    for name, (share, tightness, complete, weight) in PHOTO_SETS.items():
        photos = tqdm(load_photos(train / name), name)
        examples = [labelled(p.grey(), p.labels, tightness, complete, weight) for p in photos]
        pools.append(Pool(share, examples))
    return pools


def _fitted_signs(maker: SceneMaker, rng: random.Random) -> Example:
    """The region engine's training scenes, which have short labels on plates and by buttons."""
    pixels, labels, _ = maker.scene(rng)
    return labelled(pixels, labels, tightness=1, complete=True, weight=1)


def _drawn(draw: Callable[[random.Random], Example], rng: random.Random) -> Example:
    while True:
        with suppress(OSError):  # FreeType refuses a few glyphs whose hinting is broken
            return draw(rng)


def drawn_pools(train: Path, assets: Path, scenes: int, seed: int) -> list[Pool]:
    rng = random.Random(seed)
    photos = load_photos(train / "icdar2013") + load_photos(train / "icdar2015")[::2]
    typesetter = Typesetter(Catalogue(assets, decorative=True), Phrases(assets))
    drawer = SceneDrawer(SheetMaker(typesetter), Backgrounds(photos))
    shares: dict[Callable[[random.Random], Example], float] = {
        drawer.signs: 0.19,
        drawer.page: 0.15,
        drawer.displays: 0.08,
        drawer.scattered: 0.09,
        partial(drawer.collage, words=_level_words(train)): 0.05,
        partial(_fitted_signs, SceneMaker(typesetter, drawer.backgrounds)): 0.05,
    }
    total = sum(shares.values())
    return [
        Pool(share, [_drawn(draw, rng) for _ in trange(round(scenes * share / total))])
        for draw, share in shares.items()
    ]


def fit(network: Network, pools: list[Pool], steps: int, rate: float, seed: int) -> None:
    rng, optimizer = random.Random(seed), Optimizer(network)
    shares, average = [pool.share for pool in pools], torch.zeros(4)
    network.train()
    for step in (bar := trange(steps, desc="text map", mininterval=20)):
        chosen = rng.choices(pools, shares, k=CROPS)
        batch = batch_of(rng, [rng.choice(pool.examples) for pool in chosen])
        with torch.autocast("cpu", enabled=has_bfloat16()):
            cells = network(torch.from_numpy(batch.inputs))
        parts = losses(cells, batch)
        network.zero_grad()
        torch.autograd.backward(parts.sum())
        optimizer.step(rate * min((step + 1) / 60, 1, 1.5 * (1 - step / steps)))
        average += (parts.detach() - average) / min(step + 1, 200)
        bar.set_postfix_str(" ".join(f"{part:.3f}" for part in average), refresh=False)


def main() -> None:
    parser = training_parser(__doc__)
    parser.add_argument("--scenes", type=int, default=2400, help="how many to draw")
    parser.add_argument("--steps", type=int, default=12000)
    parser.add_argument("--rate", type=float, default=0.012)
    parser.add_argument("--resume", type=Path, help=f"weights to start from, such as {WEIGHTS}")
    parser.add_argument("--weights", type=Path, default=WEIGHTS, help="the file to write them to")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    network = Network().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    if options.resume:
        network.load_state_dict(torch.load(options.resume, weights_only=True))
    pools = photo_pools(options.train)
    pools += drawn_pools(options.train, options.assets, options.scenes, options.seed)
    fit(network, pools, options.steps, options.rate, options.seed)
    torch.save(network.state_dict(), options.weights)
    ship(network, [example for pool in pools for example in pool.examples[:8]], options.models)


if __name__ == "__main__":
    main()
