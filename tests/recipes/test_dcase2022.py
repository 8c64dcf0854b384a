"""STARSS22's real labels, with stand-in audio: no distance, no video, and both formats."""

import json
from itertools import groupby

import numpy as np
import pytest
import soundfile

from seld.corpora.starss import STARSS22
from seld.io.recording import Recording
from tests.helpers import RATE, at_capsules, unit
from tests.public_records import whole_zip
from tests.zenodo_server import serving

FRAMES = 100
TINY = (
    "model.widths=[16,16] model.time_pools=[5,1] model.frequency_pools=[1,4] model.dim=48 "
    "model.layers=1 model.heads=2 audio_features.mel_bands=16 finetune.crop_seconds=1 "
    "finetune.steps=700 finetune.learning_rate=5e-3 finetune.validate_every=350 "
    "finetune.augment.frequency_shift=0 corpus.valid_rooms=[room22]"
)


def render(rows, frames):
    """Each class is noise of its own colour, as a plane wave from its labelled direction."""
    rng = np.random.default_rng(len(rows))
    audio = {form: rng.normal(0, 1e-3, (frames, 2400, 4)) for form in ("foa", "mic")}
    for frame, class_id, _, azimuth, elevation in rows:
        colour = 10 ** np.sin(np.linspace(0, 1, 1201) ** 0.5 * (3 + class_id) + 2 * class_id)
        sound = np.fft.irfft(np.fft.rfft(rng.normal(0, 0.01, 2400)) * colour)
        x, y, z = direction = unit(azimuth, elevation)
        audio["foa"][frame] += np.outer(sound, [1, y, z, x])
        audio["mic"][frame] += at_capsules(sound, direction)
    return {form: samples.reshape(-1, 4) for form, samples in audio.items()}


@pytest.fixture(scope="module")
def record(outside, tmp_path_factory):
    """The first ten labelled seconds of four recordings of each room."""
    folder, paths = tmp_path_factory.mktemp("STARSS22"), sorted(outside.glob("labels/starss22/*/*"))
    for _, of_a_room in groupby(paths, lambda path: path.stem.split("_")[1]):
        for path in list(of_a_room)[:4]:
            rows = np.loadtxt(path, int, delimiter=",")
            rows[:, 0] -= rows[:, 0].min()
            rows, name = rows[rows[:, 0] < FRAMES], f"{path.parent.name}/{path.stem}"
            for part in "foa", "mic", "metadata":
                (folder / f"{part}_dev" / path.parent.name).mkdir(parents=True, exist_ok=True)
            np.savetxt(folder / f"metadata_dev/{name}.csv", rows, "%d", ",")
            for form, samples in render(rows, FRAMES).items():
                soundfile.write(folder / f"{form}_dev/{name}.wav", samples, RATE)
    return {f"{p}_dev.zip": whole_zip(folder, f"{p}_dev") for p in ("foa", "mic", "metadata")}


def test_the_real_names_are_known(outside):
    names = [path.stem for path in outside.glob("labels/starss22/*/*")]
    assert STARSS22.is_genuine([Recording(name, "", "", 145) for name in names])


def test_both_formats_download_learn_and_are_scored_by_the_2022_metric(recipe, record, seld):
    dcase = recipe("dcase2022")
    with serving({STARSS22.record: record}) as server:
        environment = server.environment | {"OMP_NUM_THREADS": "1"}
        both = [
            dcase.start("--system", f"{f}_small", "--set", TINY, **environment)
            for f in ("foa", "mic")
        ]
        list(map(dcase.finish, both))
    assert sorted(name for name, _ in server.requests) == sorted(record)

    for form, data in ("foa", "data"), ("mic", "data/mic"):
        decode = dcase.folder / f"exp/{form}_small/decode_test"
        scores = json.loads((decode / "scores.json").read_text())
        assert (scores["resolution"], scores["RDE"], scores["files"]) == ("1 s segments", None, 20)
        assert f"{form}_dev" in (dcase.folder / data / "test/wav.scp").read_text()
        assert {
            row.count(",") for t in dcase.predictions(f"{form}_small").values() for row in t.split()
        } == {4}

        references = dcase.folder / "downloads/STARSS22/metadata_dev/dev-test-tau"
        seld("score", references, decode, "--average", "micro", "--json", dcase.folder / "s.json")
        micro = json.loads((dcase.folder / "s.json").read_text())
        assert micro["DOAE"] < 30 and micro["F"] > 0.3, form
    assert "not STARSS22's own" in (dcase.folder / "RESULTS.md").read_text()


def test_mic_has_no_simulation(recipe):
    said = recipe("dcase2022").run(
        "--system", "mic", "--set", "finetune.data=[sim_audio]", fails=True
    )
    assert "for FOA only" in said
