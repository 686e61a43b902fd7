"""Retrain the verifier on the text map's seeds, starting from the one for region candidates."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from tqdm import tqdm

from edgeread.core.arrays import Floats
from edgeread.core.bands import Bands
from edgeread.detection import verifier
from edgeread.detection.doubt import search_seeds
from edgeread.detection.grouping import Chains
from edgeread.detection.letters import Cascade
from edgeread.detection.levels import MapSearch
from edgeread.scene import Scene
from export.detector.samples import Sample
from export.detector.text_map.examples import Example, Kind
from export.detector.text_map.train import Pool, drawn_pools, photo_pools
from export.detector.verifier import Network, fit, jittered, targets
from export.training import onnx_forms
from export.training.blocks import Block, to_onnx
from export.training.options import training_parser

SEEDS, LABELS, LONGEST = 14, 4, 9  # of each picture at most, and the heights that one is cut to


def _sample(example: Example) -> Sample:
    segments = example.segments
    words = Bands.of(segments["start"], segments["end"], segments["height"][:, None])
    readable = np.isin(segments["kind"], (Kind.DRAWN, Kind.LABELLED))
    exact = not (segments["kind"] == Kind.LABELLED).any()
    ink = np.empty(0, np.float32) if exact else None  # `targets` trusts the boxes of what has ink
    return Sample(Scene(example.pyramid[0]), words, readable, [], example.complete, ink)


def _some(rng: np.random.Generator, lines: Bands, count: int) -> Bands:
    """A few of the lines, and of a long one only a part, so that pages don't fill the data."""
    lines = lines[rng.permutation(len(lines))[:count]]
    share = (LONGEST / lines.aspect).clip(max=1)
    left = (1 - share) * rng.integers(0, 3, len(lines)) / 2
    return lines.parts(np.stack([left, 0 * left, left + share, 0 * left + 1], 1).astype("f4"))


def strips_of(example: Example, rng: np.random.Generator, models: Path) -> tuple[Floats, Floats]:
    """Packed strips of seeds, of the region chains found round them, and of labelled lines."""
    sample = _sample(example)
    zoom = 2 ** rng.uniform(-0.8, 0.3)
    search = MapSearch(zoom, least_cell=0.2, least_line=0.25, least_small=np.inf, models=models)
    seeds = search(sample.scene)
    seeds = _some(rng, seeds[seeds.height > 5], SEEDS)
    known = sample.words[sample.readable & (sample.words.height > 5)]
    lines = [jittered(rng, seeds, 0.4), jittered(rng, _some(rng, known, LABELS), 1)]
    if len(doubtful := seeds[seeds.score < 0.7]):
        chains = search_seeds(sample.scene, doubtful[:3], Cascade(), Chains()).candidates
        lines.append(_some(rng, chains, LABELS))
    views = Bands.joined(lines).padded(along=rng.choice([1, 1, 1.2, 2]), across=verifier.SURROUND)
    if rng.random() < 0.15:
        views, sample = views.turned(), sample._replace(words=sample.words.turned())
    widths = verifier.strip_widths(views)
    pixels = sample.scene.cut(views, verifier.ROWS, widths, verifier.GAP)[0]
    return pixels.astype(np.float16), targets(sample, views, widths)


def unfolded(path: Path, strips: torch.Tensor) -> Network:
    """An exported verifier as a network again, normalised to what these strips make of it."""
    graph, network = onnx.load(path).graph, Network()
    stored = {t.name.removesuffix(".half"): numpy_helper.to_array(t) for t in graph.initializer}
    weights = {name: torch.tensor(value).float() for name, value in stored.items()}
    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    with torch.no_grad():
        for block, node in zip(network.eval().layers, convolutions, strict=True):
            assert isinstance(block, Block)
            block.convolution.weight.copy_(weights[node.input[1]])
            variance, mean = torch.var_mean(block.convolution(strips), (0, 2, 3))
            scale = block.convolution.weight.flatten(1).norm(dim=1).clamp(min=1e-3)
            block.convolution.weight /= scale[:, None, None, None]
            state = {
                "running_mean": mean / scale,
                "running_var": variance / scale**2,
                "weight": variance.sqrt(),
                "bias": mean + weights[node.input[2]],
            }
            block.normalise.load_state_dict(state, strict=False)
            strips = block(strips)
        product = next(node for node in graph.node if node.op_type == "MatMul")
        network.head.load_state_dict(
            {"weight": weights[product.input[1]].T, "bias": weights["head.bias"]}
        )
    return network.train()


def retrain(pools: list[Pool], pictures: int, steps: int, seed: int, models: Path) -> None:
    rng = np.random.default_rng(seed)
    total = sum(pool.share for pool in pools)
    counts = [round(pictures * pool.share / total) for pool in pools]
    examples = [
        pool.examples[index % len(pool.examples)]
        for pool, count in zip(pools, counts, strict=True)
        for index in range(count)
    ]
    shuffled = tqdm(rng.permutation(len(examples)), "strips", mininterval=5)
    strips, answers = zip(*(strips_of(examples[n], rng, models) for n in shuffled), strict=True)
    pixels, wanted = (torch.from_numpy(a) for a in (np.hstack(strips), np.vstack(answers)))
    network = unfolded(models / "verifier.onnx", pixels[None, None, :, :40_000].float())
    fit(network, pixels, wanted, steps, rate=0.005)
    model = to_onnx(network, torch.zeros(1, 1, verifier.ROWS, 64), ["columns"])
    onnx_forms.save(model, models / "seed-verifier.onnx", "seed-verifier", verifier.INPUTS)


def main() -> None:
    parser = training_parser(__doc__)
    parser.add_argument("--scenes", type=int, default=4000, help="how many to draw")
    parser.add_argument("--pictures", type=int, default=8000, help="how many to take seeds from")
    parser.add_argument("--steps", type=int, default=7000)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    pools = photo_pools(options.train)
    pools += drawn_pools(options.train, options.assets, options.scenes, options.seed)
    retrain(pools, options.pictures, options.steps, options.seed, options.models)


if __name__ == "__main__":
    main()
