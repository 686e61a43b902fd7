"""What the recognizer is trained to do, and a quick check of how well it does it."""

from functools import cache

import torch
from torch.nn import functional

from edgeread.results import GAP
from export.datasets import Crop
from export.recognizer.batches import Batch
from export.recognizer.cutting import whole_strip
from export.recognizer.network import Network
from export.recognizer.student import Student
from export.synth.alphabets import Kind
from export.training.optimizer import has_bfloat16

GEOMETRY_WEIGHT, KIND_WEIGHT = 0.25, 1.5  # beside the text's loss
# CTC alone would spread a wide gap thinly over its columns, so that none of them showed it.
GAP_WEIGHT = 0.6
LABEL_WEIGHT, TEACHER_WEIGHT = 0.25, 4.0  # on rehearsed strips
ILLEGIBLE = 12.0  # nats; a strip with this loss pulls half as hard, since it may teach guessing
CLOSE_ENOUGH = 0.03  # strip heights, below which an edge's error counts by its square
SCALE = 3  # brings the loss of a column near 1 at the start, where the gradient's clipping is set


@cache
def _cases(alphabet: str) -> tuple[list[int], list[int]]:
    """The codes of the plain capitals, and of their small letters."""
    capitals = [code for code, c in enumerate(alphabet, 1) if c.isascii() and c.isupper()]
    return capitals, [1 + alphabet.index(alphabet[code - 1].lower()) for code in capitals]


def _in_either_case(scores: torch.Tensor, alphabet: str) -> torch.Tensor:
    """Log probabilities in which each capital has taken its small letter's share."""
    capitals, small = _cases(alphabet)
    merged = scores.clone()
    merged[..., capitals] = torch.logaddexp(scores[..., capitals], scores[..., small])
    merged[..., small] = -1e4
    return merged


def _departure(scores: torch.Tensor, teacher: Student, strips: torch.Tensor) -> torch.Tensor:
    """How far the log probabilities are from the teacher's, whose classes are the first ones."""
    known = teacher.network.outputs[0]
    with torch.no_grad():
        wanted = _outputs(teacher, strips)[..., :known].float().log_softmax(2)
    return functional.kl_div(scores[..., :known], wanted, reduction="sum", log_target=True)


def _outputs(student: Student, strips: torch.Tensor) -> torch.Tensor:
    with torch.autocast(strips.device.type, torch.bfloat16, has_bfloat16(strips.device)):
        outputs: torch.Tensor = student(strips)
    return outputs


def loss_of(student: Student, batch: Batch, teacher: Student | None = None) -> torch.Tensor:
    """On what it knows already, a student mostly follows its teacher, if it has one.

    The labels of those strips would add only noise, and wear away what longer training gained.
    """
    strips = batch.strips.float().contiguous(memory_format=torch.channels_last)
    outputs = _outputs(student, strips).split(student.network.outputs, 2)
    characters, edges, kinds = (part.float() for part in outputs)
    count, columns, _ = characters.shape
    scores = characters.log_softmax(2)
    if not batch.cased.all():
        caseless = _in_either_case(scores[~batch.cased], student.network.alphabet)
        scores = scores.index_put((~batch.cased,), caseless)
    text = functional.ctc_loss(
        scores.transpose(0, 1),
        batch.codes,
        torch.full((count,), columns),
        batch.lengths.cpu(),
        reduction="none",
        zero_infinity=True,
    )
    errors = torch.where(batch.edges.isfinite(), edges - batch.edges.nan_to_num(), 0)
    geometry = functional.smooth_l1_loss(
        errors, torch.zeros_like(errors), beta=CLOSE_ENOUGH, reduction="sum"
    )
    kind = functional.cross_entropy(kinds.mean(1), batch.kinds, reduction="sum")
    upright = ILLEGIBLE * ((text / ILLEGIBLE).log1p() * (batch.kinds == Kind.UPRIGHT)).sum()
    if teacher is not None and batch.rehearsed:
        upright = LABEL_WEIGHT * upright + TEACHER_WEIGHT * _departure(scores, teacher, strips)
    gap = -(scores[..., 1 + student.network.alphabet.index(GAP)] * batch.gaps).sum()
    total: torch.Tensor = (
        upright + GAP_WEIGHT * gap + GEOMETRY_WEIGHT * geometry + KIND_WEIGHT * kind
    )
    return total.mul(SCALE / (count * columns))


@torch.no_grad()
def accuracy(network: Network, crops: list[Crop]) -> float:
    """Percent of crops read right by greedy decoding, ignoring case and punctuation."""
    right = 0
    for crop in crops:
        outputs = network(torch.from_numpy(whole_strip(crop.pixels)))
        codes = outputs[0, :, : network.outputs[0]].argmax(1)
        read = "".join(network.alphabet[code - 1] for code in codes.unique_consecutive() if code)
        right += crop.says(read)
    return 100 * right / len(crops)
