"""Starting from someone else's model."""

from dataclasses import replace
from pathlib import Path

import pytest
import torch

from seld.errors import SeldError
from seld.features.settings import AudioFeatureSettings
from seld.inference.model_file import ModelFile
from seld.inference.predictor import Predictor
from seld.training.start import initialise
from seld.training.transfer import require_fit
from tests.helpers import TINY, burst_recording, dumped, tiny_spec


@pytest.mark.parametrize("classes", [("Door", "bell", "cat"), ("door", "cat"), ("cat", "dog")])
def test_a_class_keeps_its_outputs_by_name_and_never_by_number(tmp_path, classes):
    theirs = Predictor(replace(tiny_spec(), classes=("bell", "door")))
    ModelFile(theirs.spec, theirs.weights()).write(tmp_path / "theirs")
    ours = Predictor(replace(tiny_spec(), classes=classes))
    features = dumped(tmp_path / "dump", [burst_recording(tmp_path, "a", 0, 0)])
    assert "new\t" not in initialise(ours, [features], [tmp_path / "theirs"])

    inputs = torch.randn(1, 50, 448), torch.zeros(1, 10, 0)
    before, after = (predictor.model.eval()(*inputs) for predictor in (theirs, ours))
    for new, name in enumerate(classes):
        for old, known in enumerate(theirs.spec.classes):
            is_kept = torch.allclose(after[:, :, new], before[:, :, old], atol=1e-6)
            assert is_kept == (name.lower() == known)


@pytest.mark.parametrize(
    ("theirs", "message"),
    [
        (tiny_spec("einv2"), "its einv2 cannot start a rc"),
        (
            tiny_spec(model=replace(TINY, dim=32, widths=(4, 8))),
            r"model.widths=\[4, 8\] model.dim=32",
        ),
        (replace(tiny_spec(), audio_features=AudioFeatureSettings(64, "mic")), "format=mic"),
    ],
)
def test_a_model_that_does_not_fit_says_what_to_set(theirs, message):
    require_fit(tiny_spec("mvanet", model=replace(TINY, dropout=0.3)), tiny_spec(), Path("a"))
    with pytest.raises(SeldError, match=message):
        require_fit(theirs, tiny_spec(), Path("a"))
