"""What must hold for any events, and for any damage to a file."""

import io

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from seld import config
from seld.errors import SeldError
from seld.events.forms import read_labels
from seld.io.ark import index_ark, write_matrix
from seld.io.datadir import DataDir
from seld.io.foa import Foa
from seld.metrics.tally import Row, Rules, tally
from seld.spatial import SWAPS
from seld.system import System
from tests.helpers import ROOT, assert_same_events, events_of, heard_direction, plane_wave, unit

azimuths, elevations = st.integers(-180, 180), st.integers(-90, 90)
rows = st.tuples(
    st.integers(0, 25), st.integers(0, 2), st.just(0), azimuths, elevations, st.integers(1, 9)
)
tables, swaps = st.lists(rows, max_size=30), st.sampled_from(SWAPS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("any")


@given(azimuths, elevations, swaps, swaps)
def test_two_swaps_make_a_third_on_audio_and_labels_alike(azimuth, elevation, first, second):
    heard = heard_direction(second.audio(first.audio(plane_wave(azimuth, elevation, 0.01))))
    (both,) = [s for s in SWAPS if np.array_equal(s.matrix, second.matrix @ first.matrix)]
    labelled = both.vectors(unit(azimuth, elevation))
    np.testing.assert_allclose(heard / np.linalg.norm(heard), labelled, atol=1e-5)


@given(tables, tables, swaps)
def test_counts_add_up_and_do_not_depend_on_the_view(reference, prediction, swap):
    reference, prediction = events_of(*reference, (30, 0, 0, 0, 0, 1)), events_of(*prediction)
    counts = tally(reference, prediction, Rules(3))
    assert (counts[Row.MATCHES] + counts[Row.MISSES]).sum() == len(reference) - 1
    assert (counts[Row.MATCHES] + counts[Row.EXTRAS]).sum() == len(prediction)
    turned = tally(reference.swapped(swap), prediction.swapped(swap), Rules(3))
    np.testing.assert_allclose(turned[Row.ANGLE], counts[Row.ANGLE], atol=1e-4)
    assert tally(reference, reference, Rules(3))[Row.HITS].sum() == len(reference) - 1


@given(
    tables,
    st.sampled_from([",", ";", "\t", ", "]),
    st.sampled_from(["{}", "{}.0", '"{}"']),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["", "\ufeff", "Take two\n"]),
    st.booleans(),
    st.booleans(),
)
def test_any_mix_of_habits_reads_the_same(folder, table, separator, cell, end, top, header, index):
    lines = [[n] * index + [*row[:5], 100 * row[5]] for n, row in enumerate(table)]
    names = [""] * index + ["Frame", "Class", "Source", "Azimuth", "Elevation", "Distance"]
    text = [separator.join(names)] * header + [separator.join(map(cell.format, n)) for n in lines]
    (folder / "a.csv").write_bytes(((top if text else "") + end.join(text)).encode())
    assert_same_events(read_labels(folder / "a.csv"), events_of(*table).in_order())


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def read_audio(path):
    return list(Foa(str(path)).blocks())


def read_data(path):
    (path.parent / "wav.scp").write_text("a a.wav\n")
    return DataDir.read(path.parent)


WAVE = plane_wave(0, 0, 0.002)
READERS = {
    "a.wav": (written(lambda f: soundfile.write(f, WAVE, 24000, format="WAVEX")), read_audio),
    "a.rf64": (written(lambda f: soundfile.write(f, WAVE, 24000, format="RF64")), read_audio),
    "a.ark": (written(lambda f: write_matrix(f, [WAVE], "a")), index_ark),
    "a.csv": (b"frame,class,source,az,el,cm\n3,1,2,-50,30,180\n4,0,1,170,-5,243\n", read_labels),
    "segments": (b"b a 0 1.5\nc a 2 -1\n", read_data),
    "a.yaml": (
        (ROOT / "egs/demo/local/corpus.yaml").read_bytes(),
        lambda p: config.load(System, p),
    ),
}


@pytest.mark.parametrize("name", READERS)
@given(
    st.lists(st.tuples(st.integers(0, 90), st.integers(0, 4), st.binary(max_size=4)), max_size=3)
)
def test_a_damaged_file_gives_a_result_or_a_message_that_names_it(folder, name, damage):
    content, read = bytearray(READERS[name][0]), READERS[name][1]
    for place, length, patch in damage:
        content[place : place + length] = patch
    (folder / name).write_bytes(content)
    try:
        read(folder / name)
    except SeldError as error:
        assert str(folder) in str(error)
