"""Muon for convolutions, Adam for the rest."""

from collections.abc import Mapping

import torch
from torch import nn

ADAM_SHARE = 0.25  # of the learning rate
WEIGHT_DECAY = 0.025
MOMENTUM, SQUARES_MOMENTUM = 0.9, 0.99
LARGEST_GRADIENT = 2.0  # its norm, so that one odd batch can't fill the momentum
CPU = torch.device("cpu")


def orthogonalise(matrix: torch.Tensor) -> torch.Tensor:
    """Push every singular value towards 1 by Newton-Schulz steps (Jordan et al., 2024)."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = matrix.T if tall else matrix
    x = (x / (x.norm() + 1e-7)).to(quickest_type(x.device))
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x.T if tall else x).float()


def has_bfloat16(device: torch.device = CPU) -> bool:
    """Whether the device multiplies bfloat16 natively; emulating it is slower than float32."""
    return device.type == "cuda" or bool(torch.cpu._is_avx512_bf16_supported())


def quickest_type(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_bfloat16(device) else torch.float32


class Optimizer:
    """`whiteners` holds, for some convolutions' weights, the inverse root of their inputs' second
    moments. Those take their steps in whitened inputs, which disturbs common features least.
    """

    def __init__(
        self,
        network: nn.Module,
        adam_share: float = ADAM_SHARE,
        weight_decay: float = WEIGHT_DECAY,
        whiteners: Mapping[torch.Tensor, torch.Tensor] | None = None,
    ) -> None:
        self._adam_share, self._decay, self._whiteners = adam_share, weight_decay, whiteners or {}
        self._parameters = [weight for weight in network.parameters() if weight.requires_grad]
        self._first = [torch.zeros_like(p) for p in self._parameters]
        self._second = [torch.full_like(p, 1e-4) for p in self._parameters]

    def _direction(self, weight: torch.Tensor, gradient: torch.Tensor) -> torch.Tensor:
        matrix, whitener = gradient.flatten(1), self._whiteners.get(weight)
        if whitener is None:
            return orthogonalise(matrix).reshape(weight.shape)
        whitened = orthogonalise(matrix.to(whitener.dtype) @ whitener)
        return (whitened.to(whitener.dtype) @ whitener).float().reshape(weight.shape)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        nn.utils.clip_grad_norm_(self._parameters, LARGEST_GRADIENT)
        for weight, first, second in zip(self._parameters, self._first, self._second, strict=True):
            assert weight.grad is not None
            first.lerp_(weight.grad, 1 - MOMENTUM)
            if weight.ndim == 4 and weight.shape[1] > 1:
                update = self._direction(weight, weight.grad.lerp(first, MOMENTUM))
                weight.mul_(1 - rate * self._decay).add_(update, alpha=-rate)
            else:
                second.lerp_(weight.grad.square(), 1 - SQUARES_MOMENTUM)
                weight.addcdiv_(first, second.sqrt() + 1e-8, value=-rate * self._adam_share)
