import resource

import pytest

from seld.corpora import downloads, starss, transfer, zenodo
from seld.errors import SeldError
from tests.zenodo_server import serving, zipped


@pytest.fixture
def server(toy_corpus, monkeypatch):
    files = zipped(toy_corpus)
    with serving({starss.STARSS23.record: files, "fma": {"fma_small.zip": b"music"}}) as server:
        server.files, server.pauses = files, []
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(transfer.time, "sleep", server.pauses.append)
        yield server


def fetch(folder):
    (file,) = zenodo.look_up(starss.STARSS23.record).parts("foa_dev.zip")
    return transfer.download(file, folder).read_bytes()


def fetch_corpus(folder, with_video, reserved=0):
    downloads.fetch(
        starss.STARSS23.downloads(folder, "foa", with_video), folder, {"scenes": reserved}
    )


def test_only_what_is_missing_is_fetched(server, tmp_path):
    fetch_corpus(tmp_path, with_video=False)
    assert not any(r.video for r in starss.find_recordings(tmp_path, "foa", [])["test"])
    for _ in range(2):
        fetch_corpus(tmp_path, with_video=True)
    assert all(r.video for r in starss.find_recordings(tmp_path, "foa", [])["test"])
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
    server.faults = ["drop"] + ["busy"] * transfer.ATTEMPTS
    with pytest.raises(SeldError, match="429"):
        fetch(tmp_path)
    assert set(server.pauses[1:]) == {3}
    assert fetch(tmp_path) == server.files["foa_dev.zip"]
    assert server.requests[-1][1] > 0


def test_a_wrong_checksum_keeps_nothing(server, tmp_path):
    server.faults = ["corrupt"]
    with pytest.raises(SeldError, match="checksum"):
        fetch(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_file_that_the_record_lacks(server):
    with pytest.raises(SeldError, match=r"has no mic_dev\.zip"):
        zenodo.look_up(starss.STARSS23.record).parts("mic_dev.zip")


def test_a_file_outside_zenodo_is_held_to_the_checksum_in_its_link(server, tmp_path):
    link = server.environment["SELD_FMA_URL"]
    with pytest.raises(SeldError, match="checksum"):
        transfer.download(transfer.describe(f"{link}0", "a.zip"), tmp_path)
    assert transfer.download(transfer.describe(link, "a.zip"), tmp_path).read_bytes() == b"music"


def test_too_little_space_stops_before_any_download(server, tmp_path):
    with pytest.raises(SeldError, match=r"GB is free.*for STARSS23.*for scenes"):
        fetch_corpus(tmp_path, with_video=False, reserved=1e18)
    assert not server.requests


def test_a_disk_that_fills_up_loses_nothing(server, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, limits[1]))
    try:
        with pytest.raises(SeldError, match=r"foa_dev.zip.part: .* is kept"):
            fetch(tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert fetch(tmp_path) == server.files["foa_dev.zip"]
    assert server.requests[-1] == ("foa_dev.zip", 2**21)
