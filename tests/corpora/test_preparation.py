import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from seld.corpora import starss
from seld.corpora.holdout import split_up
from seld.corpora.layouts import find_corpus
from seld.corpora.settings import CorpusSettings
from seld.corpora.validation import validated
from seld.errors import Problems, SeldError
from seld.io.recording import Recording


@pytest.fixture
def corpus(toy_corpus, tmp_path):
    return Path(shutil.copytree(toy_corpus, tmp_path / "my córpus"))


def test_recordings_without_video_are_kept(corpus):
    wav = next(corpus.glob("foa_dev/dev-train*/*"))
    wav.rename(wav.with_suffix(".WAV"))
    wav.with_name(f"._{wav.name}").write_text("litter")
    train = validated(find_corpus(corpus, "foa").splits["train"], 3, problems := Problems())
    assert not problems
    assert [(r.seconds, bool(r.video)) for r in train] == [(6, n != 1) for n in range(5)]


@pytest.mark.parametrize(("part", "message"), [("metadata", "no label file"), ("foa", "no audio")])
def test_a_file_without_its_partner(corpus, part, message):
    (path := next(corpus.glob(f"{part}_dev/*/*"))).unlink()
    with pytest.raises(SeldError, match=f"{message}.*{path.stem}"):
        find_corpus(corpus, "foa").problems.report()


def test_a_name_in_both_splits_is_refused(corpus):
    shutil.copy(next(corpus.glob("foa_dev/dev-train*/*")), corpus / "foa_dev/dev-test-toy")
    with pytest.raises(SeldError, match="has the same name as"):
        find_corpus(corpus, "foa")


def test_all_problems_are_listed_at_once(corpus, recipe):
    train, test = find_corpus(corpus, "foa").splits.values()
    train[0].labels.write_text("0,3,0,0,0,100\n")
    train[0].video.write_text("not video")
    train[1].labels.write_text("600,0,0,0,0,100\n")
    train[2].labels.write_text("88,0,0,0,0,100\n")  # a small overhang is ordinary
    samples = soundfile.read(train[3].audio)[0]
    samples[100_000, 2] = np.nan
    soundfile.write(train[3].audio, samples, 24000, "FLOAT")
    train[4].labels.unlink()
    shutil.copy(train[2].audio, test[0].audio)
    demo, three = recipe("demo"), "corpus.classes=[a,b,c]"
    said = demo.run("--corpus", corpus, "--stop-stage", 1, "--set", three, fails=True)
    listed = (
        r"6 problems.*no label file.*:1: class 3.*\.mp4.*runs to 60\.0 s.*NaN.*is also the held"
    )
    assert re.search(listed, said, re.DOTALL), said
    assert not (demo.folder / "data").exists()


def test_only_the_real_names_at_the_real_length_are_genuine(outside):
    lists = [
        outside / f"labels/starss23_file_lists/dcase2023t3_foa_dev{s}.txt"
        for s in ("train", "test")
    ]
    names = [Path(line).stem for path in lists for line in path.read_text().split()]
    assert starss.STARSS23.is_genuine([Recording(name, "", "", 158) for name in names])
    assert not starss.STARSS23.is_genuine([Recording(name, "", "", 30) for name in names])
    assert not starss.STARSS23.is_genuine([Recording(name, "", "", 158) for name in names[1:]])


def validation_rooms(recordings, settings):
    return {r.room for r in split_up({"train": recordings, "test": []}, settings)["valid"]}


def test_the_held_out_room_has_the_most_classes_but_takes_none_from_training(tmp_path):
    classes = {"a": [0, 1, 2, 3], "b": [0], "c": [0, 1, 2], "d": [1], "e": [2], "f": [0]}
    for room, held in classes.items():
        (tmp_path / room).write_text("".join(f"0,{c},0,0,0,100\n" for c in held))
    recordings = [Recording(room, "", room, 10, tmp_path / room) for room in classes]
    assert validation_rooms(recordings, CorpusSettings(("x",))) == {"c"}
    assert validation_rooms(recordings, CorpusSettings(("x",), valid_rooms=("b",))) == {"b"}
    with pytest.raises(SeldError, match="has no z"):
        validation_rooms(recordings, CorpusSettings(("x",), valid_rooms=("z",)))
    with pytest.raises(SeldError, match="none to train on"):
        validation_rooms(recordings[:1], CorpusSettings(("x",)))
