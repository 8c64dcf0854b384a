import errno
import shutil
import zipfile

import numpy as np
import pytest

from seld.corpora.archives import parts_of, unzip
from seld.errors import SeldError
from tests.helpers import needs_programs
from tests.public_records import cut_up, split_zip, whole_zip


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def contents(tmp_path):
    """Some that span several parts, and so many that the directory does too."""
    rng = np.random.default_rng(0)
    (tmp_path / "a").mkdir()
    for number, size in enumerate([200_000, 0, 70_000, *[20] * 900]):
        (tmp_path / f"a/clip {number}.bin").write_bytes(rng.bytes(size))
    return files_in(tmp_path / "a")


def unpack(folder):
    parts = parts_of("a.zip", [path.name for path in folder.iterdir()], "here")
    unzip([folder / part for part in parts], folder / "out")
    return files_in(folder / "out/a")


@needs_programs("zip")
@pytest.mark.parametrize("options", [[], ["-0"], ["-fz"]], ids=str)
def test_archives_that_info_zip_has_split(tmp_path, contents, options):
    assert len(split_zip(tmp_path, "a", *options)) > 5
    assert unpack(tmp_path) == contents


def test_archives_that_are_cut_up(tmp_path, contents):
    for name, data in cut_up("a.zip", whole_zip(tmp_path, "a")).items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "a.zip").unlink()
    assert unpack(tmp_path) == contents


@needs_programs("zip")
@pytest.mark.parametrize("lost", [1, -2, -1])
def test_a_missing_part(tmp_path, contents, lost):
    (tmp_path / list(split_zip(tmp_path, "a"))[lost]).unlink()
    with pytest.raises(SeldError, match=r"has no|cannot be unpacked"):
        unpack(tmp_path)


def test_a_full_disk_keeps_what_was_complete(tmp_path, contents, monkeypatch):
    whole_zip(tmp_path, "a")
    copied, copy = [], shutil.copyfileobj

    def until_full(source, target):
        copied.append(copy(source, target))
        if len(copied) == 5:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfileobj", until_full)
    with pytest.raises(OSError, match="No space"):
        unpack(tmp_path)
    kept = files_in(tmp_path / "out/a")
    assert len(kept) == 4 and kept.items() <= contents.items()
    assert unpack(tmp_path) == contents and len(copied) == len(contents) + 1


@pytest.mark.parametrize("name", ["../escaped", "{}/escaped"])
def test_archives_write_nothing_outside_their_folder(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(name.format(tmp_path), "x")
    with pytest.raises(SeldError, match="would land outside"):
        unpack(tmp_path)
    assert not (tmp_path / "escaped").exists()
