"""Times the MVANet authors' network and loss, on random batches that are in memory already."""

from pathlib import Path

import torch
from models import resnet_conformer_audio
from stopwatch import serve, working
from utils.sed_doa import SedSCELoss
from workloads import BATCH, INFERRED_CROPS, STEPS

NETWORK = "ResnetConformer_sed_coord_resnet50_medium_4_guided_m_1_weight_offline"
MODEL = getattr(resnet_conformer_audio, NETWORK)(in_channel=7, in_dim=64, out_dim=39)
INPUTS = torch.randn(BATCH, 7, 500, 64), torch.rand(BATCH, 100, 7, 7)


def train(work: Path) -> None:
    optimiser, criterion = torch.optim.Adam(MODEL.parameters()), SedSCELoss(loss_weight=[1, 2])
    targets = torch.rand(BATCH, 100, 65).round()

    def step() -> None:
        optimiser.zero_grad()
        criterion(MODEL(*INPUTS), targets).backward()
        optimiser.step()

    step()
    with working():
        for _ in range(STEPS):
            step()


@torch.no_grad()
def infer(work: Path, batch: str) -> None:
    inputs = [part[: int(batch)] for part in INPUTS]
    MODEL.eval()(*inputs)
    with working():
        for _ in range(INFERRED_CROPS // int(batch)):
            MODEL(*inputs)


serve(train, infer)
