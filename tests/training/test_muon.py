import torch

from seld.training.muon import Muon


def test_it_steps_as_torchs_own_does():
    torch.manual_seed(0)
    starts = [torch.randn(24, 40), torch.randn(24, 40), torch.randn(40, 16)]
    ours, theirs = ([start.clone().requires_grad_() for start in starts] for _ in range(2))
    reference = torch.optim.Muon(theirs, 0.01, 0.1, adjust_lr_fn="match_rms_adamw")
    (muon := Muon(ours, 0.1, torch.float32)).param_groups[0]["lr"] = 0.01
    for _ in range(3):
        for mine, other in zip(ours, theirs, strict=True):
            other.grad = (gradient := torch.randn_like(mine)).clone()
            mine.grad = gradient
        muon.step()
        reference.step()
    for start, mine, other in zip(starts, ours, theirs, strict=True):
        assert (mine - other).norm() < 0.05 * (other - start).norm()  # torch's works in bf16
