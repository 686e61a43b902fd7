"""The line recognizer's strips, checkpoints and training, on a font that the system has."""

# ruff: noqa: E402

import random
from contextlib import closing

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs PyTorch: make train-env")
torch.set_num_threads(1)

from edgeread import Reader
from edgeread.core.models import Model
from edgeread.core.paths import MODELS
from export.recognizer import train_gpu
from export.recognizer.batches import collate
from export.recognizer.checkpoint import COMMITTED, UNNAMED_SHAPE, Checkpoint
from export.recognizer.network import Network
from export.recognizer.objective import loss_of
from export.recognizer.replay import Replay
from export.recognizer.ship import Probabilities, ship
from export.synth import poses
from export.synth.fonts import Font
from export.synth.strips import Strip
from export.synth.typeset import set_glyphs
from scenes import LIBRARY, system_font


def posed(text, pose, seed):
    font = Font(system_font("DejaVuSans-Bold.ttf"), frozenset("H"))
    line = set_glyphs(text, [font.glyph(c) for c in text], 2, [])
    return pose(random.Random(seed), line.ink / np.float32(255), line)


@pytest.mark.parametrize("pose", [poses.straight, poses.circled])
@pytest.mark.parametrize("seed", range(12))
def test_the_boxes_of_a_posed_line_hold_its_ink(pose, seed):
    layer, boxes = posed("ORCHARD"[: 2 + seed % 6], pose, seed)
    ys, xs = (axis[:, None] for axis in np.nonzero(layer > 0.5))
    left, top, right, bottom = (boxes + np.array([-2.5, -2.5, 2.5, 2.5])).T
    inside = (left <= xs) & (xs <= right) & (top <= ys) & (ys <= bottom)
    assert inside.any(1).mean() > 0.97
    assert inside.any(0).all()


def assert_agree(network, path, width):
    strips = torch.randn(1, 1, 32, width, generator=torch.Generator().manual_seed(width))
    expected = Probabilities(network).eval()(strips)
    assert expected[0].shape[1] == width // 4
    for found, wanted in zip(Model(path).run(strips.numpy()), expected, strict=True):
        np.testing.assert_allclose(found, wanted.detach(), atol=0.03)


@pytest.mark.parametrize("width", [32, 104, 400])
def test_the_shipped_recognizer_is_the_committed_checkpoint(width):
    network = Checkpoint.load(COMMITTED).network
    assert_agree(network, MODELS / "recognizer.onnx", width)


def test_a_checkpoint_without_a_shape_opens_whole_and_ships(tmp_path, photo):
    weights = Network(UNNAMED_SHAPE).state_dict()
    assert weights["layers.9.convolution.weight"].shape == (192, 192, 1, 3)
    assert weights["head.weight"].shape[1] == 192
    torch.save({"weights": weights, "strips": 7, "core_seconds": 9.0}, tmp_path / "own.pt")
    saved = Checkpoint.load(tmp_path / "own.pt")
    assert saved[1:] == (7, 9.0, 0)
    assert all(
        torch.equal(value, weights[key]) for key, value in saved.network.state_dict().items()
    )
    ship(saved, tmp_path / "own.onnx")
    assert_agree(saved.network, tmp_path / "own.onnx", 72)
    assert Reader(recognizer=tmp_path / "own.onnx").read(photo).text != LIBRARY  # it is untrained


class TwoWords:
    def __init__(self):
        layers = {text: posed(text, poses.straight, 0).layer for text in ("TO", "AT")}
        strips = [Strip((255 * v[:, :32]).clip(0, 255).astype("u1"), k) for k, v in layers.items()]
        self.batch = collate(strips)

    def stream(self, seed, pixels):
        while True:
            yield self.batch


def test_the_gpu_trainer_learns_even_on_a_processor(tmp_path, monkeypatch):
    ticks = iter(range(1000))
    monkeypatch.setattr(train_gpu, "monotonic", lambda: next(ticks))
    monkeypatch.setattr(train_gpu, "WARM_UP", 5)
    torch.manual_seed(0)
    words, path = TwoWords(), tmp_path / "recognizer.pt"
    start = Checkpoint.start(path)
    before = loss_of(start.network, words.batch)
    with closing(Replay(words, 0, 1, torch.device("cpu"))) as replay:
        train_gpu.train(start, path, replay, 40, 0.01)
    saved = Checkpoint.start(path)
    assert saved.strips == 39 * 2 * train_gpu.PIECES
    assert loss_of(saved.network, words.batch) < before / 3
