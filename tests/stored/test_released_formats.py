"""What a release stored must mean the same in every later one. Never remake these files."""

from pathlib import Path

import numpy as np
import torch

from seld.features.settings import AudioFeatureSettings
from seld.inference.predictor import Predictor
from seld.stamps import stamp

FORMAT_1 = Path(__file__).parent / "format1"


def test_stamps_keep_their_values_or_every_stored_dump_and_model_would_go_stale():
    assert stamp(AudioFeatureSettings(32), "a", [1.5]) == "a76807c18d6966a7"


def test_a_format_1_model_gives_the_outputs_that_it_gave():
    predictor = Predictor.load(FORMAT_1 / "mvanet.safetensors")
    audio, visual = torch.arange(20 * 56.0).sin().view(1, 20, 56), torch.arange(8.0).view(1, 4, 2)
    outputs = predictor.model.cpu().eval()(audio, visual).detach().numpy().ravel()
    np.testing.assert_allclose(outputs, np.loadtxt(FORMAT_1 / "mvanet_outputs.txt"), atol=1e-4)
