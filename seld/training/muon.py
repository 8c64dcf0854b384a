"""Muon (Jordan et al., 2024): each hidden matrix moves by its momentum, made orthogonal.

torch's own takes no convolutions, and works in bf16 even where that is emulated.
"""

from collections import defaultdict

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
ADAMS_SIZE = 0.2  # the RMS of its steps. Ours match it, so that one learning rate serves both.
ITERATIONS, POLYNOMIAL = 5, (3.4445, -4.775, 2.0315)
MOST_FEATURE_CHANNELS = 10


def hidden_matrices(network: nn.Module) -> list[Tensor]:
    """Not the first convolution's, nor the depthwise ones'."""
    layers = (layer for layer in network.modules() if isinstance(layer, nn.Linear | nn.Conv2d))
    return [layer.weight for layer in layers if layer.weight.shape[1] > MOST_FEATURE_CHANNELS]


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[Tensor], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__([{"params": matrices}], {"lr": 0.0})
        self.weight_decay, self.dtype = weight_decay, dtype
        self.alike: dict[tuple[int, int], list[Tensor]] = defaultdict(list)
        for matrix in matrices:
            self.alike[len(matrix), matrix[0].numel()].append(matrix)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        rate = self.param_groups[0]["lr"]
        for shape, matrices in self.alike.items():
            pushes = torch.stack([self._push(matrix).reshape(shape) for matrix in matrices])
            for matrix, step in zip(matrices, orthogonalised(pushes.to(self.dtype)), strict=True):
                matrix.mul_(1 - rate * self.weight_decay)
                matrix.sub_(step.reshape(matrix.shape), alpha=rate * ADAMS_SIZE * max(shape) ** 0.5)

    def _push(self, matrix: Tensor) -> Tensor:
        """Nesterov's momentum."""
        assert matrix.grad is not None
        state = self.state[matrix]
        if not state:
            state["momentum"] = torch.zeros_like(matrix)
        return matrix.grad.lerp(state["momentum"].lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)


def orthogonalised(matrices: Tensor) -> Tensor:
    """A stack of matrices, with their singular values brought near 1 by Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    linear, cubic, quintic = POLYNOMIAL
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(ITERATIONS):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), x, beta=linear)
    return x
