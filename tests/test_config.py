import pytest

from seld import config
from seld.errors import SeldError
from seld.system import System

BASE = """\
corpus: {classes: [no, "1"]}
pretrain:
  network: rc
  data: [train]
  steps: 1e3
  learning_rate: 1e-3
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "base.yaml").write_text(BASE)

    def run(text="", overrides=""):
        (tmp_path / "child.yaml").write_text(f"extends: base.yaml\n{text}")
        return config.load(System, tmp_path / "child.yaml", overrides)

    return run


def test_values_take_the_type_of_their_key(load):
    system = load()
    assert system.corpus.classes == ("no", "1")
    assert (system.pretrain.steps, system.pretrain.learning_rate) == (1000, 0.001)


def test_a_child_and_then_overrides_change_only_what_they_name(load):
    phase = load(
        "pretrain: {steps: 5, batch_size: 2}", "pretrain.data=[train, sim_audio] pretrain.steps=7"
    ).pretrain
    assert (phase.steps, phase.batch_size, phase.learning_rate) == (7, 2, 0.001)
    assert phase.data == ("train", "sim_audio")


def test_dumped_settings_read_back_equal(load):
    system = load("model: {dim: 32}")
    assert config.parse(System, config.dump(system), "text") == system


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model:\n  dropuot: 0", r"child.yaml:3: unknown key model.dropuot; did you mean dropout"),
        ("seed: 1\nseed: 2", "child.yaml:3: seed is set twice"),
        ("seed: 1.5", "child.yaml:2: seed must be a whole number"),
        ("decode: {threshold: 2}", "decode.threshold must be in the range 0 to 1"),
        ("decode: {threshold: .nan}", "decode.threshold must be a number"),
        ("pretrain: {network: cnn}", "pretrain.network must be one of rc, "),
        ("model: {widths: 3}", "model.widths must be a list"),
        ("model: {heads: 5}", "model.dim must be a multiple"),
        ("finetune: {steps: 1}", "finetune.network is missing"),
        ("pretrain: null", "needs pretrain, finetune or both"),
        ("model: [", "child.yaml:2: not valid YAML"),
        ("extends: child.yaml", "extends itself"),
        ("seed: !!python/object/apply:os.getpid []", "seed must be a single value"),
    ],
)
def test_faults_are_named(load, text, message):
    with pytest.raises(SeldError, match=message):
        load(text)


def test_overrides_are_checked_too(load):
    with pytest.raises(SeldError, match=r"--set: unknown key pretrain\.step;"):
        load(overrides="pretrain.step=1")
    with pytest.raises(SeldError, match="KEY=VALUE"):
        load(overrides="seed")
