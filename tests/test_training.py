"""The line recognizer's checkpoints and training, on strips of a font that the system has."""

# ruff: noqa: E402

import os
import random

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs PyTorch: make train-env")
torch.set_num_threads(1)

from edgeread import Reader
from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.core.paths import MODELS
from edgeread.scene import Scene
from export.recognizer import replay, train
from export.recognizer.batches import Batches, collate
from export.recognizer.checkpoint import COMMITTED, Checkpoint
from export.recognizer.network import Network
from export.recognizer.objective import loss_of
from export.recognizer.recipes import LATIN, SCRIPTS
from export.recognizer.ship import Probabilities, ship
from export.recognizer.student import Student, deepened, widened
from export.synth import poses
from export.synth.alphabets import BASIC, Kind
from export.synth.fonts import Font
from export.synth.strips import Strip
from export.synth.typeset import set_glyphs
from export.training import quantisation
from scenes import system_font

TINY = [
    (8, (4, 4), (2, 2), 1),
    (8, (3, 3), (2, 2), 1),
    (8, (3, 3), (2, 1), 1),
    (32, (4, 1), (1, 1), 1),
    (32, (1, 3), (1, 1), 1),
]


def strip_of(text, seed=0):
    font = Font(system_font("DejaVuSans-Bold.ttf"), frozenset("H"))
    line = set_glyphs(text, [font.glyph(c) for c in text], 2, [])
    layer, boxes = poses.straight(random.Random(seed), line.ink / np.float32(255), line)
    return Strip((200 * layer).astype(np.uint8), text, boxes)


def noise(width):
    return torch.randn(1, 1, 32, width, generator=torch.Generator().manual_seed(width))


def assert_agree(network, path, width):
    expected = Probabilities(network).eval()(noise(width))
    assert expected[0].shape[1] == width // 4
    for found, wanted in zip(Model(path).run(noise(width).numpy()), expected, strict=True):
        np.testing.assert_allclose(found, wanted.detach(), atol=0.03)


@pytest.mark.parametrize("width", [32, 104, 400])
def test_the_shipped_recognizer_is_the_committed_checkpoint(width):
    network = Checkpoint.load(COMMITTED).network
    assert_agree(network, MODELS / "recognizer.onnx", width)


def test_a_checkpoint_that_names_no_alphabet_or_kinds_opens_whole_and_ships(tmp_path):
    network = widened(Checkpoint.load(COMMITTED).network, BASIC, 3)
    weights = network.state_dict()
    assert weights["head.weight"].shape == (466, 192)  # as released
    stored = {"shape": network.shape, "weights": weights, "strips": 7, "core_seconds": 9.0}
    torch.save({**stored, "gpu_seconds": 2.0}, tmp_path / "own.pt")
    saved = Checkpoint.load(tmp_path / "own.pt")
    assert saved[1:] == (7, 9.0, 2.0)
    assert all(
        torch.equal(value, weights[key]) for key, value in saved.network.state_dict().items()
    )
    ship(saved, tmp_path / "own.onnx")
    assert_agree(saved.network, tmp_path / "own.onnx", 72)
    sign = np.pad(strip_of("ORCHARD").pixels, 40)
    assert Reader(recognizer=tmp_path / "own.onnx").read(sign).text == "ORCHARD"


def test_widening_and_deepening_keep_every_known_score_and_survive_saving(tmp_path):
    torch.manual_seed(0)
    narrow = Network(TINY).eval()
    Checkpoint(deepened(widened(narrow, SCRIPTS.alphabet, SCRIPTS.kinds), (4, 1))).save(
        tmp_path / "wide.pt"
    )
    wide = Checkpoint.load(tmp_path / "wide.pt").network.eval()
    assert (wide.alphabet, wide.kinds) == (SCRIPTS.alphabet, len(Kind))
    assert len(wide.shape) == len(TINY) + 2
    parts = (network(noise(64)).split(network.outputs, 2) for network in (narrow, wide))
    for old, new in zip(*parts, strict=True):
        torch.testing.assert_close(new[..., : old.shape[2]], old, atol=0.01, rtol=0)


@pytest.mark.parametrize("recipe", [LATIN, SCRIPTS])
def test_resuming_a_network_that_has_its_classes_changes_nothing(recipe):
    network = Network(TINY, recipe.alphabet, recipe.kinds)
    resumed = widened(network, recipe.alphabet, recipe.kinds)
    torch.testing.assert_close(resumed.state_dict(), network.state_dict(), atol=0, rtol=0)


def test_a_student_computes_what_the_network_that_it_gives_back_does():
    student = Student(widened(Checkpoint.load(COMMITTED).network, LATIN.alphabet, 4), 3).eval()
    torch.nn.init.normal_(student.changes, std=0.01)
    torch.testing.assert_close(student(noise(64)), student.learned()(noise(64)), atol=0.01, rtol=0)


def test_training_sees_the_strips_that_reading_cuts():
    strips = [strip_of("TO"), strip_of("TO")._replace(pixels=strip_of("TO").pixels // 3)]
    for strip, seen in zip(strips, collate(strips, LATIN).strips, strict=True):
        width = strip.pixels.shape[1]
        whole = Bands.of((0, 16), (width, 16), 32)
        read = Scene(strip.pixels).cut(whole, 32, np.array([width]))[0]
        np.testing.assert_allclose(seen[0], read, atol=0.005)


def test_a_label_without_case_suits_either_case():
    student = Student(widened(Checkpoint.load(COMMITTED).network, LATIN.alphabet, 4), 0).eval()
    printed = strip_of("Harbour")._replace(boxes=None)

    def loss(text, cased):
        return loss_of(student, collate([printed._replace(text=text, cased=cased)], LATIN)).item()

    assert loss("HARBOUR", False) <= loss("Harbour", True) + 1e-3
    assert loss("HARBOUR", True) > 10 * loss("HARBOUR", False)
    assert loss("HARBOUT", False) > 5 * loss("HARBOUR", False)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a trainer as its command does, on a tiny network and a few words."""
    words = [strip_of(text, seed) for text in ("TO", "AT", "½") for seed in range(2)]
    monkeypatch.setattr(train, "load_lessons", lambda *_: {"signs": lambda r: r.choice(words)})
    torch.manual_seed(0)
    Checkpoint(Network(TINY)).save(tmp_path / "start.pt")
    (tmp_path / "mined.npz").touch()

    def trained(machine, *arguments):
        files = {"--resume": "start.pt", "--mined": "mined.npz", "--output": "end.pt"}
        given = [part for option, name in files.items() for part in (option, tmp_path / name)]
        machine = machine._replace(device="cpu", pixels=128, workers=1)
        options = train.parser_for(machine, None).parse_args(
            map(str, ["TRAIN", *given, *arguments])
        )
        train.run(machine, options)
        return Checkpoint.load(tmp_path / "end.pt")

    trained.batch = collate(words[:1], LATIN)
    yield trained
    torch.set_num_threads(1)


@pytest.mark.parametrize("machine", [train.PROCESSOR, train.GPU])
def test_each_trainer_learns_even_on_a_processor(run, machine):
    before, after = (run(machine, "--steps", steps, "--rates", 0.03, 0) for steps in (1, 50))
    losses = [loss_of(Student(saved.network, 0), run.batch) for saved in (before, after)]
    assert losses[1] < losses[0] / 2
    assert after.strips > 25 * before.strips


@pytest.mark.parametrize("workers", [1, 3])
def test_a_seed_fixes_the_weights(run, workers):
    runs = [
        run(train.PROCESSOR, "--minutes", 0.005, "--workers", workers, "--seed", n)
        for n in (4, 4, 5)
    ]
    first, again, other = (saved.network.layers[4].convolution.weight for saved in runs)
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


@pytest.mark.parametrize("option", ["--resume", "--mined"])
def test_a_missing_file_is_an_error(run, option, capsys):
    with pytest.raises(SystemExit):
        run(train.PROCESSOR, option, "mistyped")
    assert "there is no file mistyped" in capsys.readouterr().err


def test_a_dead_worker_is_an_error():
    dying = Batches(LATIN, {"signs": lambda _: os._exit(1)})
    with pytest.raises(RuntimeError, match="exited unexpectedly"):
        next(replay.drawn(dying, 0, 128, 1))


def test_compensated_rounding_keeps_to_the_steps_and_errs_less_than_plain_rounding():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(500, 6)) @ rng.normal(size=(6, 40)) + 0.1 * rng.normal(size=(500, 40))
    weights = rng.normal(size=(8, 40)).astype(np.float32)
    steps = np.abs(weights).max(1, keepdims=True) / quantisation.STEPS
    found = quantisation.rounded(weights, inputs.T @ inputs)
    np.testing.assert_allclose(found / steps, (found / steps).round(), atol=1e-3)
    np.testing.assert_allclose(np.abs(found).max(1), np.abs(weights).max(1), rtol=1e-6)
    plain = (weights / steps).round() * steps
    assert (inputs @ (found - weights).T).std() < 0.6 * (inputs @ (plain - weights).T).std()
