"""Muon for convolutions, Adam for the rest, with state that several processes can share."""

import torch
from torch import nn

ADAM_SHARE = 0.25  # of the learning rate
WEIGHT_DECAY = 0.025
CPU = torch.device("cpu")


def orthogonalise(matrix: torch.Tensor) -> torch.Tensor:
    """Push every singular value towards 1 by Newton-Schulz steps (Jordan et al., 2024)."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = matrix.T if tall else matrix
    x = (x / (x.norm() + 1e-7)).to(torch.bfloat16 if has_bfloat16(x.device) else torch.float32)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x.T if tall else x).float()


def has_bfloat16(device: torch.device = CPU) -> bool:
    """Whether the device multiplies bfloat16 natively; emulating it is slower than float32."""
    return device.type == "cuda" or bool(torch.cpu._is_avx512_bf16_supported())


class Optimizer:
    def __init__(self, network: nn.Module) -> None:
        self._parameters = list(network.parameters())
        self._first = [torch.zeros_like(p).share_memory_() for p in self._parameters]
        self._second = [torch.full_like(p, 1e-4).share_memory_() for p in self._parameters]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        nn.utils.clip_grad_norm_(self._parameters, 2.0)
        for weight, first, second in zip(self._parameters, self._first, self._second, strict=True):
            assert weight.grad is not None
            first.lerp_(weight.grad, 0.1)
            if weight.ndim == 4 and weight.shape[1] > 1:
                ahead = weight.grad.lerp(first, 0.9).permute(0, 2, 3, 1)
                update = orthogonalise(ahead.flatten(1)).reshape(ahead.shape).permute(0, 3, 1, 2)
                weight.mul_(1 - rate * WEIGHT_DECAY).add_(update, alpha=-rate)
            else:
                second.lerp_(weight.grad.square(), 0.01)
                weight.addcdiv_(first, second.sqrt() + 1e-8, value=-rate * ADAM_SHARE)
