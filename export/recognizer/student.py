"""A network made ready to learn: widened to new classes, and quick where it is settled."""

import copy
import unicodedata

import torch
from torch import nn
from torch.nn import functional

from edgeread.results import GAP
from export.recognizer.network import BASIC_KINDS, EDGES, SHAPE, Network
from export.synth.alphabets import BASIC, FRACTIONS, Kind, folded
from export.training.blocks import Block
from export.training.optimizer import quickest_type

# A new class starts from the known one that it most resembles, but this much less likely (in nats).
HANDICAP = 3.0
RESEMBLES = {
    pair[0]: pair[1]
    for pair in (
        "₹£ ₺t ıi бd вB гr дA жx зs иu кk лn мM нH пn тT фo цu чy шw щw ъb ыb ьb эe юo яR єe ґr "
        "ђh љb њb ћh џu αa βß γy δd εe ζz ηn θo ιi λA ξE πn ρp σo ςc τt υu φo χx ψw ωw"
    ).split()
}
# Rows of the head that start untrained move this many times faster than the rest.
NEW_ROW_GAIN = 12.0
ADDED_LAYER_GAIN = 7.0  # likewise, for the layers that `deepened` adds
DAMPING = 0.1  # of the mean variance; it bounds the steps along inputs that hardly vary


def _nearest(character: str, known: str) -> int:
    """The code of the known class to start from; 0, the blank, if there is none."""
    if character in known or character == GAP:
        return 1 + known.find(character)
    plain = "%" if character in FRACTIONS else unicodedata.normalize("NFKD", character)[0]
    like = RESEMBLES.get(plain.lower(), plain)
    candidates = (folded(plain), like.upper() if plain.isupper() else like)
    return next((1 + known.index(c) for c in candidates if c in known), 0)


def widened(network: Network, alphabet: str, kinds: int) -> Network:
    """A copy that has these classes and kinds, and gives the old ones their old scores."""
    first_edge = network.outputs[0]
    first_kind = first_edge + EDGES
    rows = [0, *(_nearest(character, network.alphabet) for character in alphabet)]
    rows += range(first_edge, first_kind)
    rows += [first_kind + (n if n < network.kinds else Kind.OTHER_SCRIPT) for n in range(kinds)]
    is_new = [False, *(c not in network.alphabet for c in alphabet), *[False] * EDGES]
    is_new += [n >= network.kinds for n in range(kinds)]
    state = network.state_dict()
    weight = state["head.weight"].unflatten(0, (network.columns, -1))
    bias = state["head.bias"].unflatten(0, (network.columns, -1))
    state["head.weight"] = weight[:, rows].flatten(0, 1)
    state["head.bias"] = (bias[:, rows] - HANDICAP * torch.tensor(is_new)).flatten()
    wider = Network(network.shape, alphabet, kinds)
    wider.load_state_dict(state)
    return wider


def deepened(network: Network, dilations: tuple[int, ...]) -> Network:
    """A copy with these layers after the usual ones, where it lacks them. They start by passing
    their input on, and give new lessons room that isn't taken from the old ones.
    """
    missing = dilations[max(len(network.shape) - len(SHAPE), 0) :]
    added = [(network.head.in_features, (1, 3), (1, 1), dilation) for dilation in missing]
    deeper = Network(network.shape + added, network.alphabet, network.kinds)
    state = deeper.state_dict() | network.state_dict()
    for place in range(len(network.shape), len(deeper.shape)):
        state[f"layers.{place}.convolution.weight"].zero_()
        state[f"layers.{place}.normalise.weight"].fill_(1)
    deeper.load_state_dict(state)
    return deeper


def _traits(network: Network) -> torch.Tensor:
    """Which of the head's rows share what is learned: (output, trait), 0 where it lacks the trait.

    Each row beyond the basic ones is a trait. So is each accent among them, and each letter
    under one: a tone mark that is learned on one vowel is then known on the rest.
    """
    rows: list[set[str]] = [set()]  # the blank
    for character in network.alphabet:
        letter, *accents = list(unicodedata.normalize("NFD", character))
        rows.append(set() if character in BASIC else {character, f"base {letter}", *accents})
    rows += [set()] * (EDGES + BASIC_KINDS)
    rows += [{kind.name} for kind in list(Kind)[BASIC_KINDS : network.kinds]]
    traits = sorted(set().union(*rows))
    has = torch.tensor([[float(trait in row) for trait in traits] for row in rows])
    return functional.normalize(has, dim=1)  # so that every new row moves equally fast


def _settled(block: Block, x: torch.Tensor) -> torch.Tensor:
    """The block with its fixed statistics folded into the weights, which saves a pass each way."""
    convolution, norm = block.convolution, block.normalise
    assert norm.running_var is not None and norm.running_mean is not None
    scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
    weight = convolution.weight * scale[:, None, None, None]
    bias = norm.bias - norm.running_mean * scale
    y = functional.conv2d(
        x, weight, bias, convolution.stride, convolution.padding, convolution.dilation
    )
    return torch.relu_(y.add_(x) if block.residual else y)


def _whitener(layer: nn.Conv2d, inputs: list[torch.Tensor]) -> torch.Tensor:
    assert not isinstance(layer.padding, str)
    geometry = (layer.kernel_size, layer.dilation, layer.padding, layer.stride)
    windows = (functional.unfold(x, *geometry).transpose(1, 2).flatten(0, 1) for x in inputs)
    moments = torch.stack([rows.T @ rows for rows in windows]).sum(0)
    values, vectors = torch.linalg.eigh(moments / moments.diag().mean())
    root: torch.Tensor = vectors * (values.clamp(0) + DAMPING).rsqrt() @ vectors.T
    return root.to(quickest_type(root.device))


class Student(nn.Module):
    """Computes what its network does. The first `frozen` layers don't learn."""

    traits: torch.Tensor

    def __init__(self, network: Network, frozen: int) -> None:
        super().__init__()
        self.network = network
        network.layers[:frozen].requires_grad_(False)
        self.register_buffer("traits", NEW_ROW_GAIN * _traits(network))
        inputs = network.head.in_features + 1  # the last is the bias
        self.changes = nn.Parameter(torch.zeros(network.columns, self.traits.shape[1], inputs))

    def _head(self) -> tuple[torch.Tensor, torch.Tensor]:
        with torch.autocast(self.traits.device.type, enabled=False):
            change = (self.traits @ self.changes).flatten(0, 1)
        return self.network.head.weight + change[:, :-1], self.network.head.bias + change[:, -1]

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        x = strips
        for block in self.network.layers:
            assert isinstance(block, Block)
            x = block(x) if block.normalise.training else _settled(block, x)
        outputs = functional.linear(x.permute(0, 2, 3, 1), *self._head())
        return outputs.reshape(len(strips), -1, sum(self.network.outputs))

    @torch.no_grad()
    def whiteners(self, samples: list[torch.Tensor]) -> dict[torch.Tensor, torch.Tensor]:
        """For the `Optimizer`, from what each layer is given on these batches of strips."""
        found: dict[torch.Tensor, torch.Tensor] = {}
        for place, block in enumerate(self.network.layers):
            assert isinstance(block, Block)
            gain = ADDED_LAYER_GAIN if place >= len(SHAPE) else 1
            if block.convolution.weight.requires_grad:
                found[block.convolution.weight] = gain * _whitener(block.convolution, samples)
            samples = [_settled(block, x) for x in samples]
        return found

    @torch.no_grad()
    def learned(self) -> Network:
        network = copy.deepcopy(self.network).requires_grad_(True).eval()
        weight, bias = self._head()
        network.head.load_state_dict({"weight": weight, "bias": bias})
        return network.cpu()
