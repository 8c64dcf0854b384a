import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from seld.metrics.scores import macro_scores
from seld.metrics.tally import Row, Rules, tally, tally_the_rest
from tests.helpers import degrees_apart, events_of

ONE_CLASS = Rules(classes=1)


def whole_tally(reference, prediction):
    return sum(count(reference, prediction, ONE_CLASS) for count in (tally, tally_the_rest))


@pytest.mark.parametrize("number", range(6))
def test_the_official_scorers_figures(outside, seld, tmp_path, number):
    case = json.loads((outside / "expected/scores.json").read_text())[number]
    references = tmp_path / "references"
    references.mkdir()
    for folder in outside.glob(case["references"]):
        (references / folder.name).symlink_to(folder)
    options = ["--average", case["average"], "--jackknife"]
    options += ["--segments"] * (case["resolution"] != "frames")
    seld(
        "score", references, outside / case["predictions"], "--json", tmp_path / "s.json", *options
    )

    ours = json.loads((tmp_path / "s.json").read_text())
    assert (ours["files"], ours["distance"]) == (case["files"], case["distance"])
    assert {key: ours[key] for key in case["scores"]} == pytest.approx(case["scores"], abs=1e-4)
    for part in "per_class", "jackknife_95":
        for key, values in case.get(part, {}).items():
            assert ours[part][key] == pytest.approx(values, abs=1e-4), (part, key)


def test_a_case_worked_by_hand():
    reference = events_of(*((frame, 0, 0, 0, 0, 2) for frame in range(4)))
    prediction = events_of(
        (0, 0, 0, 10, 0, 3),  # a hit
        (1, 0, 0, 30, 0, 2),  # too far aside
        (2, 0, 0, 0, 0, 5),  # too far away
        (9, 0, 0, 0, 0, 2),  # nothing is there; and frame 3 is missed
    )
    scores = macro_scores(whole_tally(reference, prediction), ONE_CLASS)
    assert (scores["F"], scores["DOAE"], scores["RDE"]) == pytest.approx((1 / 4, 40 / 3, 2 / 3))
    official = Rules(classes=1)  # stops before frame 3
    assert macro_scores(tally(reference, prediction, official), official)["F"] == pytest.approx(
        1 / 3
    )


def test_exactly_twenty_degrees_fails_as_in_the_official_scorer():
    for azimuth in range(-180, 160, 7):
        pair = events_of((0, 0, 0, azimuth, 0, 1)), events_of((0, 0, 0, azimuth + 20, 0, 1))
        assert whole_tally(*pair)[Row.HITS, 0] == 0


directions = st.lists(st.tuples(st.floats(-180, 180), st.floats(-90, 90)), min_size=1, max_size=7)


@given(directions, directions)
def test_matching_finds_the_least_total_angle(first, second):
    reference, prediction = (events_of(*((0, 0, 0, *d, 1) for d in ds)) for ds in (first, second))
    costs = degrees_apart(reference.direction[:, None], prediction.direction)
    counts = whole_tally(reference, prediction)[:, 0]
    assert counts[Row.ANGLE] == pytest.approx(costs[linear_sum_assignment(costs)].sum(), abs=1e-4)
    assert counts[Row.MATCHES] + counts[Row.MISSES] == len(first)
    assert counts[Row.MATCHES] + counts[Row.EXTRAS] == len(second)


@pytest.fixture
def folders(tmp_path):
    for folder in "references/deep", "predictions":
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a_room1.csv").write_text("0,0,0,5,5,100\n1,0,0,5,5,100\n")
    return tmp_path / "references", tmp_path / "predictions"


def test_a_missing_prediction_is_an_error(seld, folders):
    (folders[0] / "b.csv").write_text("")
    assert "b.csv" in seld("score", *folders, fails=True)


def test_predictions_without_a_reference_are_left_out_and_named(seld, folders, tmp_path, caplog):
    (folders[1] / "stray.CSV").write_text("0,0,0,5,5,100\n")
    (folders[1] / "._a_room1.csv").write_bytes(b"\xff")
    seld("score", *folders, "--classes", "1", "--json", tmp_path / "s.json")
    scores = json.loads((tmp_path / "s.json").read_text())
    assert (scores["F"], scores["files"], scores["predictions_without_reference"]) == (
        1,
        1,
        ["stray"],
    )
    assert "stray" in caplog.text


def test_a_silent_reference_makes_every_prediction_false(seld, folders, tmp_path):
    (folders[0] / "b_room2.csv").write_text("")
    (folders[1] / "b_room2.csv").write_text("7,0,0,5,5,100\n8,0,0,5,5,100\n")
    (folders[1] / "classes.txt").write_text("a|b\n")
    printed = seld("score", *folders, "--by-class", "--by-room", "--json", tmp_path / "s.json")
    scores = json.loads((tmp_path / "s.json").read_text())
    assert scores["F"] == 0.5
    assert {room: s["F"] for room, s in scores["per_room"].items()} == {"room1": 1, "room2": 0}
    assert r"a\|b" in printed


def test_predictions_without_distance_need_consent(seld, folders):
    (folders[1] / "a_room1.csv").write_text("0,0,0,5,-5\n")
    assert "--no-distance" in seld("score", *folders, fails=True)
    assert "1.000" in seld("score", *folders, "--no-distance", "--classes", "1")


def test_real_references_score_one_against_themselves(outside, seld, tmp_path):
    labels = outside / "labels/starss22_made_up_distances"
    seld("score", labels, labels, "--json", tmp_path / "s.json")
    scores = json.loads((tmp_path / "s.json").read_text())
    np.testing.assert_allclose([scores[k] for k in ("F", "DOAE", "RDE")], [1, 0, 0], atol=1e-4)


def test_a_class_without_hits_still_counts_and_so_does_each_prediction_of_a_class(seld, tmp_path):
    for folder, rows in {
        "ref": "0,0,0,0,0,100\n0,0,1,90,0,100\n0,1,0,0,0,100\n9,0,0,0,0,100\n",
        "pred": "0,0,0,0,0,100\n0,0,0,90,0,100\n0,1,0,60,0,150\n",
    }.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.csv").write_text(rows)
    seld("score", tmp_path / "ref", tmp_path / "pred", "--classes", 2, "--json", tmp_path / "s")
    scores = json.loads((tmp_path / "s").read_text())
    assert [scores[name] for name in ("F", "DOAE", "RDE")] == pytest.approx([0.5, 30, 0.25])


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_references_with_and_without_distance_are_not_mixed(seld, tmp_path, names):
    for name, row in zip(names, ["1,0,0,10,-5", "1,0,0,10,-5,200"], strict=True):
        (tmp_path / f"{name}.csv").write_text(row)
    assert f"{names[0]}.csv: has no distances" in seld("score", tmp_path, tmp_path, fails=True)
