"""The default system's first stages, against a loopback server in the real records' layouts."""

import shutil

import numpy as np
import pytest

from seld.io.datadir import DataDir
from tests.helpers import needs_programs
from tests.public_records import KEYBOARD, all_records
from tests.room_files import write_wav_folder
from tests.zenodo_server import serving

pytestmark = needs_programs("sox", "zip")
FEW = "simulation.audio_scenes=4 simulation.video_scenes=1 simulation.scene.seconds=10"


@pytest.fixture(scope="module")
def server(toy_corpus, tmp_path_factory):
    with serving(all_records(tmp_path_factory.mktemp("records"), toy_corpus)) as server:
        yield server


@pytest.fixture(scope="module")
def starss23(recipe, server):
    starss23 = recipe("starss23")
    server.faults = [None, "drop", "busy"]
    starss23.said = starss23.run(
        "--stage", 0, "--stop-stage", 2, "--set", FEW, **server.environment
    )
    return starss23


def names_in(folder, pattern):
    return sorted(path.name for path in folder.glob(pattern))


def test_sizes_and_licences_come_before_any_download(starss23):
    listed, _, rest = starss23.said.partition("trying again")
    assert listed.count("to download: ") == 6 and "to download" not in rest
    assert "TAU-SRIR and TAU-SNoise, 0.0 GB. Licence: cc-by-4.0; non-commercial" in listed


def test_the_corpus_is_prepared(starss23):
    for table in "wav.scp", "video.scp", "labels.scp", "utt2dur", "utt2spk", "spk2utt":
        assert len((starss23.folder / "data/test" / table).read_text().splitlines()) == 2


def test_the_bank_holds_the_chosen_training_clips_music_and_interferers(starss23):
    sounds = starss23.folder / "downloads/FSD50K_FMA/sounds"
    assert names_in(sounds, "bell/[!.]*") == ["111.wav"]
    assert names_in(sounds, "music/*") == ["000032.mp3", "108.wav"]
    assert names_in(sounds, "interferers/*") == [f"{KEYBOARD}.wav"]
    assert "14 sounds and 1 interferers" in starss23.said and "no sounds" not in starss23.said


def test_scenes_are_in_the_measured_rooms(starss23):
    assert "measured rooms: bomb_shelter, sc203, metu" in starss23.said
    audio, video = (DataDir.read(path) for path in sorted(starss23.folder.glob("data/sim_*")))
    assert (len(audio.recordings), audio.seconds, len(video.recordings)) == (4, 40, 1)
    assert video.recordings[0].video.exists()
    for events in (scene.events() for scene in audio.recordings):
        heights = events.direction[:, 2:] * events.distance[:, None]
        assert abs(heights - np.array([-0.6, -0.5, 0.1, 0.3, 0.8])).min(axis=1).max() < 0.04


def test_pictures_are_cut_from_the_training_split_alone(starss23):
    filmed = {r.name for r in DataDir.read(starss23.folder / "data/train").recordings if r.video}
    cut = {path.stem[:20] for path in starss23.folder.glob("data/pictures_*/*/*")}
    assert cut == filmed


def test_a_rerun_needs_neither_the_server_nor_the_archives(starss23, server):
    for archive in starss23.folder.glob("downloads/*/[!.]*.z*"):
        archive.unlink()
    before, asked = starss23.times("data/**/*.wav", "data/rooms/*"), len(server.requests)
    said = starss23.run("--stop-stage", 2, "--set", FEW, "--nj", 3, **server.environment)
    assert "gather: nothing to do" in said and len(server.requests) == asked
    assert starss23.times("data/**/*.wav", "data/rooms/*") == before


def test_the_official_synthetic_set_is_a_set_to_train_on(starss23, server):
    settings = "pretrain.data=[synthetic_aug] pretrain.steps=1 pretrain.batch_size=1 finetune=null"
    options = "--system", "mvanet_small", "--set", f"{settings} pretrain.shares=[]"
    said = starss23.run(*options, "--stop-stage", 5, **server.environment)
    assert "data/synthetic_aug: 16 recordings" in said and "kept step 1" in said
    assert names_in(starss23.folder, "downloads/DCASE2024*/*/*") == ["foa", "labels"]


def test_the_users_own_folders_take_the_place_of_downloads(recipe, toy_corpus, tmp_path):
    write_wav_folder(tmp_path / "booth")
    shutil.copytree(toy_corpus / "video_dev/dev-train-toy", tmp_path / "pictures/clapping")
    starss23, options = recipe("starss23"), ("--set", FEW, "--stop-stage")
    folders = "--corpus", toy_corpus, "--events", toy_corpus / "sounds/train", "--rirs", "booth"
    with serving({}) as server:
        said = starss23.run(
            *options, 2, *folders, "--pictures", "pictures", cwd=tmp_path, **server.environment
        )
    assert "measured rooms: booth" in said and "4 pictures and 0 panoramas" in said
    assert "sim_video" in starss23.run(*options, 3, "--stage", 3)  # which remembers them
