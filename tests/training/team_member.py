"""Run by torchrun, or alone: one step of every network, and a validation. It saves what it got."""

import os
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from seld.io.datadir import DataDir
from seld.models.model import NETWORKS
from seld.training.settings import PhaseSettings
from seld.training.team import ALONE, joined
from seld.training.trainer import Trainer
from seld.training.validation import validate
from tests.helpers import TINY, dumped, tiny_spec

# The shares are uneven, and so are the numbers of their parts.
SETTINGS = PhaseSettings(
    "rc", ("train",), 1e-9, 2, batch_size=7, micro_batch_size=3, crop_seconds=1, precision="fp32"
)


def main(folder, team):
    recordings, results = DataDir.read(folder).recordings, {}
    train, valid = (dumped(folder / "dump", recordings, swapped) for swapped in (True, False))
    for network in NETWORKS:
        spec = tiny_spec(network, model=replace(TINY, dropout=0), threshold=0.01)
        trainer = Trainer(folder / f"{network}{team.size}", spec, SETTINGS, [train], valid, 1, team)
        model = trainer.predictor.model
        model.train = lambda mode=True: None
        for module in model.modules():
            module.training = False  # batch normalisation would see only each process's share
        for parameter in model.parameters():
            parameter.data += 0.05 * torch.randn_like(parameter)  # so that no gradient is zero
        for batch in trainer._batches():
            trainer.learner.step(batch, 0)
        moments = map(trainer.learner.moments, model.parameters())
        results[network] = torch.cat([moment["exp_avg"].ravel() for moment in moments])
    results["scores"] = list(validate(trainer.predictor, valid, team).values())
    np.savez(folder / f"{team.rank} of {team.size}.npz", **results)


if __name__ == "__main__":
    with joined() if "RANK" in os.environ else nullcontext(ALONE) as team:
        main(Path(sys.argv[1]), team)
