import zipfile

import pytest

from seld.corpora import starss23, zenodo
from seld.corpora.archives import unzip
from seld.errors import SeldError
from tests.zenodo_server import serving, zipped


@pytest.fixture
def server(toy_corpus, monkeypatch):
    with serving(zipped(toy_corpus)) as server:
        server.pauses = []
        monkeypatch.setenv("SELD_ZENODO_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(zenodo.time, "sleep", server.pauses.append)
        yield server


def fetch(folder):
    return zenodo.download(zenodo.look_up(1, ["foa_dev.zip"]).files[0], folder).read_bytes()


def test_only_what_is_missing_is_fetched(server, tmp_path):
    starss23.download(tmp_path, with_video=False)
    assert not any(r.video for r in starss23.find_recordings(tmp_path)["test"])
    for _ in range(2):
        starss23.download(tmp_path, with_video=True)
    assert all(r.video for r in starss23.find_recordings(tmp_path)["test"])
    assert [name for name, _ in server.requests] == [
        "metadata_dev.zip",
        "foa_dev.zip",
        "video_dev.zip",
    ]


def test_a_dropped_connection_resumes(server, tmp_path):
    server.faults = ["drop"] * 10
    data = server.files["foa_dev.zip"]
    assert fetch(tmp_path) == data
    assert server.requests[1] == ("foa_dev.zip", len(data) // 2)


def test_a_server_that_cannot_resume_starts_over(server, tmp_path):
    server.faults = ["drop", "ignore range"]
    assert fetch(tmp_path) == server.files["foa_dev.zip"]


def test_retry_after_is_obeyed_but_not_for_ever(server, tmp_path):
    server.faults = ["drop"] + ["busy"] * zenodo.ATTEMPTS
    with pytest.raises(SeldError, match="429"):
        fetch(tmp_path)
    assert set(server.pauses[1:]) == {7}
    assert fetch(tmp_path) == server.files["foa_dev.zip"]
    assert server.requests[-1][1] > 0


def test_a_wrong_checksum_keeps_nothing(server, tmp_path):
    server.faults = ["corrupt"]
    with pytest.raises(SeldError, match="checksum"):
        fetch(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_file_that_the_record_lacks(server):
    with pytest.raises(SeldError, match=r"has no mic_dev\.zip"):
        zenodo.look_up(1, ["mic_dev.zip"])


def test_archives_write_nothing_outside_their_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../escaped", "x")
    with pytest.raises(SeldError, match="would land outside"):
        unzip(tmp_path / "a.zip", tmp_path / "out")
    assert not (tmp_path / "escaped").exists()
