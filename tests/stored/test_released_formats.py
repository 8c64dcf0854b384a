"""What a release stored must mean the same in every later one. Never remake these files."""

import os
import shutil
from pathlib import Path

import numpy as np
import torch

from seld.features.dump import AudioDump
from seld.features.settings import AudioFeatureSettings
from seld.inference.predictor import Predictor
from seld.io.datadir import DataDir
from seld.simulation.bank import SoundBank
from seld.simulation.scene_set import SceneRecipe
from seld.simulation.settings import SceneSettings
from seld.stamps import stamp
from tests.helpers import assert_same_events, events_of

FORMAT_1 = Path(__file__).parent / "format1"


def test_stamps_keep_their_values_or_every_stored_dump_and_model_would_go_stale():
    assert stamp(AudioFeatureSettings(32), "a", [1.5]) == "a76807c18d6966a7"


def test_a_stream_is_stamped_as_its_list():
    for items in [], [("é", 1)], [(str(n), n) for n in range(9000)]:
        assert stamp(1, iter(items), None) == stamp(1, items, None)


def test_scenes_in_shoeboxes_keep_their_stamp(tmp_path):
    (clip := tmp_path / "a.wav").write_bytes(b"sound")
    os.utime(clip, ns=(0, 10**18))
    recipe = SceneRecipe(SoundBank(("a",), ((clip,),)), SceneSettings(seconds=5), 1, True)
    assert stamp(recipe) == "c834c3cfc47521ca"


def test_a_format_1_model_gives_the_outputs_that_it_gave():
    predictor = Predictor.load(FORMAT_1 / "mvanet.safetensors")
    audio, visual = torch.arange(20 * 56.0).sin().view(1, 20, 56), torch.arange(8.0).view(1, 4, 2)
    outputs = predictor.model.cpu().eval()(audio, visual).detach().numpy().ravel()
    np.testing.assert_allclose(outputs, np.loadtxt(FORMAT_1 / "mvanet_outputs.txt"), atol=1e-4)


def test_a_format_1_data_directory_opens_and_its_dump_is_fresh_and_what_we_would_make(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "copy")
    os.utime(folder / "take.wav", ns=(0, 10**18))
    for table in folder.glob("*/*.scp"):
        table.write_text(table.read_text().replace("FOLDER", str(folder)))

    data = DataDir.read(folder / "data")
    (take,) = data.recordings
    assert (take.name, take.room, take.seconds, *data.classes) == (
        "take",
        "room",
        0.1,
        "hum",
        "hiss",
    )
    assert_same_events(take.events(), events_of((0, 1, 0, 37, 0, 2)))

    stored, new = (AudioDump(folder / f, [take], AudioFeatureSettings(8)) for f in ("dump", "new"))
    stored.require_finished()
    new.write(*new.pending())
    np.testing.assert_allclose(
        *(next(d.matrices()["take"].blocks()) for d in (stored, new)), atol=1e-3
    )
