"""The demo, whole and as shipped; then what a researcher does next, in the same folder."""

import json
import shutil

import kaldi_native_io
import numpy as np
import pytest

from seld.inference.model_file import ModelFile
from seld.io.datadir import DataDir
from seld.training.curves import read_curves

WORK = (
    "data/sim*/wav/*",
    "dump/*/arks/*",
    "exp/demo/**/*.safetensors",
    "exp/demo/decode_test/*.csv",
)


@pytest.fixture(scope="module")
def demo(recipe, tmp_path_factory):
    demo = recipe("demo")
    demo.run(cwd=tmp_path_factory.getbasetemp())
    return demo


def scores(demo, name):
    return json.loads((demo.folder / f"exp/{name}/decode_test/scores.json").read_text())


def test_it_learns(demo):
    assert scores(demo, "demo")["F"] >= 0.5
    assert "not STARSS23's own" in (demo.folder / "RESULTS.md").read_text()


def test_the_splits_share_no_room(demo):
    splits = [DataDir.read(demo.folder / "data" / split) for split in ("train", "valid", "test")]
    rooms = [{recording.room for recording in split.recordings} for split in splits]
    assert sum(map(len, rooms)) == len(set.union(*rooms)) == 32
    assert not list(demo.folder.glob("dump/test_*/cmvn.ark"))


def test_normalisation_and_the_kept_step_owe_nothing_to_test_data(demo):
    tables = [*demo.folder.glob("dump/train_audio*/feats.scp")]
    tables += demo.folder.glob("dump/sim_audio*/feats.scp")
    readers = (kaldi_native_io.SequentialFloatMatrixReader(f"scp:{table}") for table in tables)
    levels = np.concatenate([matrix[:, :32].copy() for reader in readers for _, matrix in reader])
    model = ModelFile.read(demo.folder / "exp/demo/model.safetensors")
    means = model.weights["audio_normaliser.mean"][:32]
    np.testing.assert_allclose(means, levels.mean(axis=0, dtype=float), atol=1e-3)
    validation = read_curves(demo.folder / "exp/demo/finetune")["valid/F"]
    assert validation[int(model.notes["step"])] == max(validation.values())


def test_kaldi_reads_every_dump(demo):
    tables = list(demo.folder.glob("dump/*/feats.scp"))
    assert len(tables) == 9
    for table in tables:
        reader = kaldi_native_io.SequentialFloatMatrixReader(f"scp:{table}")
        rows = "".join(f"{key} {len(matrix)}\n" for key, matrix in reader)
        assert rows == (table.parent / "utt2num_frames").read_text()


def test_seld_infer_and_score_repeat_stages_7_and_8(demo, seld, tmp_path):
    corpus, exp = next(demo.folder.glob("downloads/generated_*")), demo.folder / "exp/demo"
    audio, labels = corpus / "foa_dev/dev-test-toy", corpus / "metadata_dev/dev-test-toy"
    seld(
        "infer",
        exp / "model.safetensors",
        audio,
        "--video",
        corpus / "video_dev",
        "--out",
        tmp_path,
    )
    seld("score", labels, tmp_path, "--json", tmp_path / "s.json")
    again = json.loads((tmp_path / "s.json").read_text())
    for name in "F", "DOAE", "RDE":
        assert again[name] == pytest.approx(scores(demo, "demo")[name], rel=2e-3)


def test_a_rerun_redoes_nothing(demo):
    before = demo.times(*WORK)
    demo.run("--nj", 3)
    assert demo.times(*WORK) == before and len(before) > 100


def test_a_stale_model_is_not_decoded(demo):
    said = demo.run("--stage", 7, "--set", "finetune.steps=2", fails=True)
    assert "run stage 6" in said and "Stage 7 did not finish" in said


def test_a_changed_setting_redoes_only_what_depends_on_it_and_keeps_the_old_model(demo):
    before, exp = demo.times(*WORK), demo.folder / "exp/demo_short"
    said = demo.run("--stage", 5, "--tag", "short", "--set", "finetune.steps=2")
    assert "its model is copied" in said and demo.times(*WORK) == before
    model = (exp / "finetune/model.safetensors").read_bytes()

    demo.run("--stage", 5, "--tag", "short", "--set", "finetune.steps=2 decode.threshold=1")
    assert scores(demo, "demo_short")["F"] == 0 and not (exp / "finetune.old1").exists()
    demo.run("--stage", 6, "--stop-stage", 6, "--tag", "short", "--set", "finetune.steps=3")
    assert (exp / "finetune.old1/model.safetensors").read_bytes() == model


def test_runs_that_differ_in_seed_are_summarised(demo):
    for seed in 1, 2:
        settings = f"seed={seed} finetune=null pretrain.steps=2"
        demo.run("--stage", 4, "--tag", f"s{seed}", "--set", settings)
    over_seeds = (demo.folder / "RESULTS.md").read_text().split("## Over seeds")[1].split("##")[0]
    assert "| demo_s1, demo_s2 |" in over_seeds and "±" in over_seeds


def test_a_lost_prediction_fails_stage_8(demo, tmp_path):
    path = next(demo.folder.glob("exp/demo/decode_test/*.csv"))
    shutil.move(path, tmp_path / "kept")
    assert path.name in demo.run("--stage", 8, fails=True)
    shutil.move(tmp_path / "kept", path)


def test_the_evaluation_split_is_decoded_into_the_submission_form(demo):
    corpus, exp = next(demo.folder.glob("downloads/generated_*")), demo.folder / "exp/demo"
    assert "no evaluation split" in demo.run("--stage", 7, "--set", "evaluation=true", fails=True)
    name = min(exp.glob("decode_test/*.csv")).stem
    for kind, suffix in ("foa", "wav"), ("video", "mp4"):
        (folder := corpus / f"{kind}_eval/{kind}_eval").mkdir(parents=True)
        shutil.copy(
            corpus / f"{kind}_dev/dev-test-toy/{name}.{suffix}", folder / f"mix001.{suffix}"
        )
    demo.run("--stage", 7, "--stop-stage", 7)
    submitted = np.loadtxt(exp / "decode_eval/mix001.csv", int, delimiter=",")
    tested = np.loadtxt(exp / f"decode_test/{name}.csv", int, delimiter=",")
    assert np.array_equal(submitted, np.delete(tested, 2, axis=1))
    assert "infer-evaluation: nothing to do" in demo.run("--stage", 7, "--stop-stage", 7)


def test_stage_8_leaves_a_report_with_the_other_systems_and_the_curves(demo, seld, tmp_path):
    assert (demo.folder / "exp/demo/report.html").exists()
    seld("report", demo.folder / "exp/demo", "--out", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text()
    assert f"<td>{scores(demo, 'demo')['F']:.3f} (" in page and "<td>demo_short</td>" in page
    assert "Loss and validation scores" in page and "not a STARSS23 score" in page
