from dataclasses import replace

import pytest
import torch

from seld import config
from seld.devices import autocast
from seld.inference.predictor import Predictor
from seld.models.conformer import SelfAttention
from seld.models.einv2 import CrossStitch
from seld.models.layers import Dropout
from seld.models.model import NETWORKS
from seld.models.mvanet import VideoAttention
from seld.models.settings import NETWORKS_WITH_VIDEO, ModelSettings
from seld.system import System
from seld.training.transfer import Transfer
from tests.helpers import ROOT, TINY, features_of, plane_wave, tiny_spec


def full_size(name, phase):
    system = config.load(System, ROOT / f"egs/starss23/conf/{name}.yaml")
    return Predictor(system.spec(system.phases[phase]))


@pytest.mark.parametrize(
    ("name", "phase", "published"),
    [
        ("mvanet", "pretrain", 11.7e6),
        ("mvanet", "finetune", 20.3e6),
        ("baseline", "finetune", 0.74e6),
    ],
)
def test_published_parameter_counts(name, phase, published):
    count = sum(parameter.numel() for parameter in full_size(name, phase).model.parameters())
    assert count == pytest.approx(published, rel=0.05)


@pytest.mark.parametrize("name", ["mvanet", "early_fusion"])
def test_the_whole_rc_initialises_the_audio_visual_networks(name):
    account = Transfer(*(full_size(name, p).weights() for p in ("pretrain", "finetune"))).account()
    assert not account["left out"]
    assert all("visual" in tensor or "attention" in tensor for tensor in account["new"])


def test_tensors_of_another_shape_are_accounted_for():
    account = Transfer(*(Predictor(tiny_spec(classes=n)).weights() for n in (2, 3))).account()
    assert account["new"].keys() == account["left out"].keys()
    assert len(account["new"]) == 4 and all(name.startswith("heads.") for name in account["new"])


def shaken(spec):
    """Residual branches start at zero, which would hide a missing connection."""
    torch.manual_seed(0)
    model = Predictor(spec).model.cpu().eval()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.1 * torch.randn_like(parameter)
    return model


@pytest.mark.parametrize(
    ("network", "output"), [("mvanet", "sed_sce"), ("einv2", "multi_accdoa"), ("steered", "polar")]
)
def test_bf16_infers_within_3_percent_of_fp32(network, output):
    model = shaken(tiny_spec(network, output))
    audio = torch.from_numpy(features_of(plane_wave(40, 20))).view(1, -1, 448)
    visual = torch.rand(1, 10, 2 * (network in NETWORKS_WITH_VIDEO))
    plain = model(audio, visual)
    with autocast(audio.device, "bf16"):
        assert 0 < (model(audio, visual) - plain).norm() < 0.03 * plain.norm()


@pytest.mark.parametrize("time_pools", [(1, 1), (5, 1)])
@pytest.mark.parametrize("network", NETWORKS)
def test_every_parameter_and_input_reaches_the_output(network, time_pools):
    model = shaken(tiny_spec(network, model=replace(TINY, time_pools=time_pools)))
    audio = torch.randn(2, 35, 448, requires_grad=True)
    visual = torch.rand(2, 7, 2 * (network in NETWORKS_WITH_VIDEO), requires_grad=True)
    outputs = model(audio, visual)
    assert outputs.shape == (2, 7, 2, 4)
    outputs[0].square().sum().backward()
    assert [name for name, p in model.named_parameters() if not p.grad.any()] == []
    assert audio.grad[0].unflatten(1, (7, 64)).any(dim=2).any(dim=0).all()
    assert not audio.grad[1].any()
    assert network not in NETWORKS_WITH_VIDEO or visual.grad[0].all()


def test_missing_video_is_the_mean_picture():
    model, audio = shaken(tiny_spec("mvanet")), torch.randn(1, 10, 448)
    model.visual_normaliser.mean += 3
    assert torch.equal(model(audio, torch.zeros(1, 2, 2)), model(audio, torch.full((1, 2, 2), 3.0)))


def test_video_attention_is_equations_2_to_4():
    attention, audio, visual = VideoAttention(6, 4, 0), torch.randn(6), torch.randn(4)
    leaky = torch.nn.functional.leaky_relu
    a = attention.audio[3](leaky(attention.audio[0](audio)))
    v = attention.visual[3](leaky(attention.visual[0](visual)))
    assert torch.allclose(attention(audio, visual), attention.weights[1]((a + v).tanh()).sigmoid())


def test_self_attention_is_rotary_attention_written_out():
    layer, x = SelfAttention(ModelSettings(dim=4, heads=1)).eval(), torch.randn(1, 6, 4)
    torch.nn.init.eye_(layer.output.weight)
    query, key, value = layer.inputs(layer.norm(x))[0].chunk(3, dim=1)

    def turn(steps):
        angles = torch.tensor([steps * 1.0, steps * 0.01])
        blocks = (torch.tensor([[a.cos(), -a.sin()], [a.sin(), a.cos()]]) for a in angles)
        return torch.block_diag(*blocks)

    logits = torch.tensor(
        [[(query[i] @ turn(j - i) @ key[j]).item() for j in range(6)] for i in range(6)]
    )
    assert torch.allclose(layer(x)[0], layer.output((logits / 2).softmax(dim=1) @ value), atol=1e-5)


def test_the_cross_stitch_mixes_each_channel_on_its_own():
    stitch, maps = CrossStitch(3), torch.randn(2, 4, 3, 5, 6)
    torch.nn.init.normal_(stitch.mixing)
    expected = torch.einsum("ijc,jbctf->ibctf", stitch.mixing[..., 0, 0], maps)
    assert torch.allclose(torch.stack(stitch(*maps)), expected, atol=1e-6)


def test_dropout_has_the_right_rate_and_mean_and_follows_the_seed():
    dropout, ones = Dropout(0.1), torch.ones(999, 501)
    torch.manual_seed(0)
    first, second = dropout(ones), dropout(ones)
    assert (first == 0).float().mean() == pytest.approx(0.1, abs=0.002)
    assert first.mean() == pytest.approx(1, abs=0.002)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.01, abs=0.001)
    torch.manual_seed(0)
    assert torch.equal(dropout(ones), first) and torch.equal(dropout.eval()(ones), ones)
