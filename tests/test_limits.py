"""Files past the limits, and other people's files, given to commands under a cap."""

import os
import pickle
import resource
import struct
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import soundfile

from seld import config
from seld.errors import SeldError
from seld.features.weights import trusted
from seld.inference.model_file import ModelFile
from seld.io.ark import index_ark
from seld.system import System
from tests.helpers import TINY, plane_wave, tiny_spec

DATA_BYTES, PROCESSOR_SECONDS = 2**31, 60


def capped(folder, *words):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (DATA_BYTES, DATA_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))

    command = [sys.executable, "-m", "seld", *words]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        command, cwd=folder, env=environment, preexec_fn=cap, capture_output=True, text=True
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "larger than the limit"),
        ("1" * 10**6, "a.csv:1: over 100000 characters"),
        ("words\n" * 10**6, "no row of numbers in the first"),
        ("1e15,0,0,0,0,100", "a.csv:1: frame"),
        ("0,0,0,0,0,100\n" * 10**5, "over 100 sources"),
    ],
    ids=range(5),
)
@pytest.mark.parametrize("command", ["score", "report"])
def test_labels(tmp_path, command, text, message):
    (tmp_path / "a.csv").write_text(text or "")
    if text is None:
        os.truncate(tmp_path / "a.csv", 2**33)
    assert message in capped(tmp_path, command, ".", ".")


LAUGHS = "".join(f"  - &n{n} [{', '.join([f'*n{n - 1}'] * 9)}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: " + "[" * 10**5, "nested deeper"),
        ("#" * 2**21, "larger than the limit"),
        ("model:\n widths:\n  - &n0 1\n" + LAUGHS, "must be a single value"),
        ("extends: 1.yaml", "extends over 32 files"),
        ("model: {layers: 1e9}", "in the range 1 to 128"),
    ],
    ids=range(5),
)
def test_settings(tmp_path, text, message):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/a.yaml").write_text(text)
    for n in range(1, 30):
        (tmp_path / f"conf/{n}.yaml").write_text(f"extends: {n + 1}.yaml\n" * 2)
    (tmp_path / "conf/30.yaml").write_text("seed: 1")
    assert message in capped(tmp_path, "configure", "--system", "a")


def test_audio_that_claims_one_hertz_and_records_that_nest(tmp_path):
    soundfile.write(tmp_path / "a.wav", plane_wave(0, 0, 10), 1)
    (tmp_path / "wav.scp").write_text("a a.wav\n")
    assert "claims 1 Hz" in capped(tmp_path, "features", ".", "dump")
    (tmp_path / "data.json").write_text("[" * 10**6)
    assert "data.json: damaged" in capped(tmp_path, "features", ".", "dump")


def test_a_model_that_claims_to_be_vast(tmp_path):
    soundfile.write(tmp_path / "a.wav", plane_wave(0, 0), 24000)
    spec = tiny_spec(model=replace(TINY, dim=8192, layers=128, feed_forward_expansion=128))
    ModelFile(spec, {"a": np.zeros(1)}).write(tmp_path / "model.safetensors")
    assert "do not fit" in capped(tmp_path, "infer", ".", "a.wav", "--out", "out")


def test_no_file_runs_code(tmp_path, seld):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    path, call = tmp_path / "theirs", f"!!python/object/apply:os.mkdir ['{tmp_path}/ran']"
    for write, read in (
        (lambda: path.write_bytes(pickle.dumps(Payload())), ModelFile.read),
        (lambda: path.write_bytes(b"a PKL" + pickle.dumps(Payload())), index_ark),
        (lambda: path.write_bytes(b"a \0BFM " + struct.pack("<bibi", 4, 2**30, 4, 9)), index_ark),
        (lambda: path.write_text(f"init: {call}"), lambda file: config.load(System, file)),
        (
            lambda: safetensors.numpy.save_file({}, path, {"format": "1", "spec": call}),
            ModelFile.read,
        ),
    ):
        write()
        with pytest.raises(SeldError):
            read(path)
    command = f"mkdir {tmp_path}/ran |"
    assert "only wav.scp" in seld("plot", command, "--out", tmp_path / "a.png", fails=True)
    assert not (tmp_path / "ran").exists()


def test_a_model_cannot_start_a_download_of_its_own_choice():
    with pytest.raises(SeldError, match="--visual-weights someone/else"):
        trusted("someone/else")


def test_a_key_cannot_lead_a_prediction_out_of_its_folder(toy_corpus, recipe, tmp_path):
    for table, pattern in ("wav", "foa_dev/*/*"), ("labels", "metadata_dev/*/*"):
        (tmp_path / f"{table}.scp").write_text(f"../../out {min(toy_corpus.glob(pattern))}\n")
    said = recipe("demo").run("--corpus", tmp_path, "--stop-stage", 1, fails=True)
    assert "../../out: cannot name a file" in said


def test_a_full_disk_is_named_and_leaves_earlier_features_whole(tmp_path, seld):
    soundfile.write(tmp_path / "a.wav", plane_wave(0, 0, 1), 24000)
    (tmp_path / "wav.scp").write_text(f"a {tmp_path}/a.wav\n")
    seld("features", tmp_path, tmp_path / "dump")
    before = {path: path.read_bytes() for path in tmp_path.glob("dump/**/*") if path.is_file()}
    soundfile.write(tmp_path / "a.wav", plane_wave(0, 0, 9), 24000)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    command = [sys.executable, "-m", "seld", "features", tmp_path, tmp_path / "dump"]
    done = subprocess.run(
        command,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1])),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and ".ark: " in done.stderr and "Traceback" not in done.stderr
    assert {p: p.read_bytes() for p in tmp_path.glob("dump/**/*") if p.is_file()} == before
