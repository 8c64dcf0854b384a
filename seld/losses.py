"""Loss functions. Outputs and targets are (batch, frames, classes, values)."""

from torch import Tensor
from torch.nn import functional


def sed_sce_loss(outputs: Tensor, targets: Tensor, coordinate_weight: float) -> Tensor:
    """MVANet's equations 5 to 7. The values are activity (a logit in the outputs), x, y and z."""
    active = targets[..., 0]
    detection = functional.binary_cross_entropy_with_logits(outputs[..., 0], active)
    squared_error = (outputs[..., 1:] - targets[..., 1:]).square().sum(dim=-1)
    return detection + coordinate_weight * (squared_error * active).mean()
