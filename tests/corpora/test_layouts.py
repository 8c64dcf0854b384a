import pytest
import soundfile

from seld.corpora.copies import shared_audio
from seld.corpora.holdout import split_up
from seld.corpora.layouts import find_corpus
from seld.corpora.settings import CorpusSettings
from seld.errors import SeldError
from seld.io.datadir import DataDir
from seld.io.recording import Recording


def corpus_of(folder, paths):
    for path in paths.split():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).touch()
    (corpus := find_corpus(folder, "foa")).problems.report()
    splits = corpus.splits
    return {split: [str(r.labels.relative_to(folder)) for r in rs] for split, rs in splits.items()}


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("a.wav a.csv a.mp4 notes.csv", {"train": ["a.csv"]}),
        ("audio/a.FLAC labels/a.CSV contest/b.wav b.csv", {"train": ["labels/a.CSV", "b.csv"]}),
        (
            "Train/1.wav Train/1.csv test_set/wav/1.wav test_set/csv/1.csv",
            {"train": ["Train/1.csv"], "test": ["test_set/csv/1.csv"]},
        ),
        (
            "wav/training/a.wav wav/val/b.wav csv/a.csv csv/b.csv",
            {"train": ["csv/a.csv"], "valid": ["csv/b.csv"]},
        ),
        (
            "dev/a.wav dev/a.csv eval/b.wav eval/b.csv",
            {"train": ["dev/a.csv"], "test": ["eval/b.csv"]},
        ),
        (
            "train/a.wav train/a.csv dev/b.wav dev/b.csv",
            {"train": ["train/a.csv"], "valid": ["dev/b.csv"]},
        ),
        ("wav_dev/train/a.wav csv_dev/a.csv", {"train": ["csv_dev/a.csv"]}),
        ("zoom/a.wav mic_b/b.wav mic/a.wav a.csv b.csv", {"train": ["a.csv", "b.csv"]}),
    ],
)
def test_plain_folders(tmp_path, paths, expected):
    assert corpus_of(tmp_path, paths) == expected


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        ("train/a.wav train/a.csv extra/b.wav extra/b.csv", "b.wav: in none of the folders"),
        ("test/a.wav test/a.csv", "but no train"),
        ("train/a.wav test/a.csv test/a.wav", "no label file"),
    ],
)
def test_plain_folders_that_leave_a_doubt(tmp_path, paths, message):
    with pytest.raises(SeldError, match=message):
        corpus_of(tmp_path, paths)


def test_missing_splits_are_held_out_by_room_in_their_shares(tmp_path):
    (labels := tmp_path / "a.csv").write_text("0,0,0,0,0,100\n")
    recordings = [Recording(str(n), "", f"room{n // 2}", 10, labels) for n in range(200)]
    splits = split_up({"train": recordings}, CorpusSettings(("x",)))
    assert {split: len(members) for split, members in splits.items()} == {
        "train": 136,
        "valid": 24,
        "test": 40,
    }
    assert sum(len({r.room for r in members}) for members in splits.values()) == 100
    with pytest.raises(SeldError, match="has a test split of its own"):
        split_up(splits, CorpusSettings(("x",), test_rooms=("room1",)))


def test_a_copy_of_a_test_recording_is_not_trained_on(toy_corpus, tmp_path):
    splits = find_corpus(toy_corpus, "foa").splits
    samples = soundfile.read(tested := splits["test"][1].audio)[0]

    def saved(name, samples, subtype=None):
        soundfile.write(tmp_path / name, samples, 24000, subtype)
        return Recording(name, str(tmp_path / name), "")

    copies = [
        saved("a.flac", samples),
        saved("b.wav", samples, "FLOAT"),
        Recording("c", tested, ""),
    ]
    samples[5000] += 0.1
    others = [*splits["train"], saved("d.wav", samples), saved("silent.wav", 0 * samples)]
    found = shared_audio(others + copies, [*splits["test"], saved("silent too.wav", 0 * samples)])
    assert [problem.split(": ")[0] for problem in found] == [copy.audio for copy in copies]


def test_data_directories_of_another_format_or_other_classes_are_refused(tmp_path):
    DataDir([Recording("a", "a.wav", "a", form="mic")], ("bell", "door")).write(tmp_path / "train")
    with pytest.raises(SeldError, match="holds MIC audio"):
        find_corpus(tmp_path, "foa")
    find_corpus(tmp_path, "mic").require_classes(("Bell", "door", "tap"))
    with pytest.raises(SeldError, match=r"classes.txt:1: 'bell' is class 0 here"):
        find_corpus(tmp_path, "mic").require_classes(("door", "bell"))
