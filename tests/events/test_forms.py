import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seld.errors import SeldError
from seld.events.forms import read_labels, read_predictions, to_csv
from tests.helpers import assert_same_events, degrees_apart, events_of

CLEAN = "3,1,2,-50,30,180\n4,0,1,170,-5,243\n"
EVENTS = events_of((3, 1, 2, -50, 30, 1.8), (4, 0, 1, 170, -5, 2.43))


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "a.csv").write_bytes(text.encode())
        return tmp_path / "a.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", ",\n\n,,,,,\n"),
        "\ufeff" + CLEAN,
        "My labels, take 2\n\nFrame,Class,Source,Azimuth,Elevation,Distance\n" + CLEAN,
        "0,1,2,3,4,5\n" + CLEAN,
        "# made by a script\n" + CLEAN.replace("-", "\N{MINUS SIGN}"),
        "frame,class,source,az,el,dist,remark\n" + CLEAN.replace("180", "180,checked"),
        ",0,1,2,3,4,5\n0,3,1,2,-50,30,180\n1,4,0,1,170,-5,243\n",
        "class,frame,source,elevation,azimuth,distance_m\n1,3,2,30,-50,1.8\n0,4,1,-5,170,2.43\n",
        '"4","0","1","170","-5","243"\n3.0,1.0,2.0,-50.0,30.0,180.0',
        "3;1;2;-50,0;30;1,8\n4;0;1;170;-5;2,43\n",
    ],
)
def test_files_as_people_save_them(saved, text):
    assert_same_events(read_labels(saved(text)), EVENTS)


@pytest.mark.parametrize("text", ["", "\n\n", "frame,class,source,azimuth,elevation,cm\n"])
def test_a_file_without_rows_is_a_silent_recording(saved, text):
    assert len(read_labels(saved(text))) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\n5,1,1,0,0\n", "a.csv:4: 5 columns"),
        ("x3,1,2,-50,30,180\n" + CLEAN, "a.csv:1: 'x3' is not a number"),
        (CLEAN + "#REF!,1,1,0,0,100\n", "a.csv:3: '#REF!' is not a number"),
        (CLEAN + "5,1,1,0,0,nan\n", "a.csv:3: cm nan"),
        (CLEAN + "5,1,1,0,91,100\n", "a.csv:3: elevation 91"),
        (CLEAN + "5,13,1,0,0,100\n", "a.csv:3: class 13 is not in the range 0 to 12"),
        (CLEAN + "5.5,1,1,0,0,100\n", "a.csv:3: frame 5.5 is not a whole number"),
        (CLEAN + "5,1,1,0,0,0\n", "a.csv:3: cm 0 is no distance"),
        ("3,1,2,-50,30,2\n", "looks like metres"),
        ("3,1,0,0.5,0.5,0,180\n", "looks like cm"),
        ("3,1,2\n", "3 columns; expected frame,class"),
        ("<html>Not found</html>\n", "no rows of events"),
    ],
)
def test_faults_name_the_file_and_line(saved, text, message):
    with pytest.raises(SeldError, match=message):
        read_labels(saved(text), classes=13)


def test_a_declared_form_settles_the_unit(saved):
    assert read_labels(saved("3,1,2,-50,30,2\n"), form="metres").distance.tolist() == [2]


def test_five_columns_are_told_apart_by_their_ranges_and_then_their_role(saved):
    either = saved("3,1,2,40,60\n")
    assert read_labels(either).lacks_distance
    assert_same_events(read_predictions(either), events_of((3, 1, 0, 2, 40, 0.6)))
    assert read_predictions(saved("3,1,2,40,-10\n")).lacks_distance


rows = st.tuples(
    st.integers(0, 9000),
    st.integers(0, 12),
    st.just(0),
    st.integers(-180, 180),
    st.integers(-90, 90),
    st.integers(20, 900).map(lambda cm: cm / 100),
)


@pytest.mark.parametrize("form", ["starss23", "submission", "cartesian"])
@given(st.lists(rows, max_size=20))
def test_predictions_read_back_in_every_form(tmp_path_factory, form, rows):
    path, events = tmp_path_factory.getbasetemp() / "form.csv", events_of(*rows).in_order()
    path.write_text(to_csv(events, form))
    assert_same_events(read_predictions(path), events, 1e-5)


@given(st.text('0123456789,;.-\t\n "ex#', max_size=60))
def test_any_text_gives_events_or_a_message(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text)
    try:
        assert np.isfinite(read_labels(path).direction).all()
    except SeldError as error:
        assert "any.csv" in str(error)


def test_every_real_label_file_loads_whole(outside):
    paths = list((outside / "labels").rglob("*.csv"))
    assert len(paths) > 180
    for path in paths:
        events = read_labels(path, classes=13)
        assert len(events) == len(path.read_text().split())
        assert events.lacks_distance == (path.parent.parent.name == "starss22")
        assert events.lacks_distance or 0.5 < np.median(events.distance) < 8


def test_a_real_system_says_the_same_in_both_of_its_forms(outside):
    for path in (outside / "system_outputs/cartesian_metres").glob("*.csv"):
        exact = read_predictions(path)
        rounded = read_predictions(outside / "system_outputs/submission_cm" / path.name)
        assert np.array_equal(exact.frame, rounded.frame)
        assert degrees_apart(exact.direction, rounded.direction).max() < 1.5
        assert abs(exact.distance - rounded.distance).max() <= 0.01
