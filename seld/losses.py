"""Loss functions."""

from functools import cache
from itertools import product

import torch
from torch import Tensor
from torch.nn import functional


def sed_sce_loss(outputs: Tensor, targets: Tensor, coordinate_weight: float) -> Tensor:
    """MVANet's equations 5 to 7. The values are activity (a logit in the outputs), x, y and z."""
    active = targets[..., 0]
    detection = functional.binary_cross_entropy_with_logits(outputs[..., 0], active)
    squared_error = (outputs[..., 1:] - targets[..., 1:]).square().sum(dim=-1)
    return detection + coordinate_weight * (squared_error * active).mean()


def polar_loss(
    outputs: Tensor, targets: Tensor, direction_weight: float, distance_weight: float
) -> Tensor:
    """Errors count as the metric counts them: not squared, and the distance's relative.

    The values are activity, x, y, z and distance; the outputs' are a logit and a logarithm.
    """
    active = targets[..., 0]
    detection = functional.binary_cross_entropy_with_logits(outputs[..., 0], active)
    chord = ((outputs[..., 1:4] - targets[..., 1:4]).square().sum(dim=-1) + 1e-4).sqrt()
    relative = ((outputs[..., 4] * active).exp() / targets[..., 4] - 1).abs()
    return detection + ((direction_weight * chord + distance_weight * relative) * active).mean()


def adpit_loss(outputs: Tensor, sources: Tensor, distance_weight: float = 1) -> Tensor:
    """Vo and Han's equations 1 and 2: the squared error of the best way to fill the tracks.

    Both end in (tracks, 4). The sources come first in theirs, and the rest is zeros.
    """
    squares = (outputs[..., :, None, :] - sources[..., None, :, :]).square()
    errors = (squares[..., :3].sum(dim=-1) + distance_weight * squares[..., 3]) / 4
    weights, sources_used = _arrangements(outputs.shape[-2], outputs.device)
    present = (sources[..., 3] > 0).sum(dim=-1, keepdim=True).clamp(min=1)
    costs = errors.flatten(-2) @ weights
    return costs.masked_fill(sources_used != present, torch.inf).min(dim=-1).values.mean()


@cache
def _arrangements(tracks: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Each way to fill the tracks with all of the first n sources, as weights, and its n."""
    ways = [way for way in product(range(tracks), repeat=tracks) if len(set(way)) == max(way) + 1]
    chosen = torch.tensor(ways, device=device)
    return functional.one_hot(chosen, tracks).flatten(1).T / tracks, chosen.amax(dim=1) + 1
