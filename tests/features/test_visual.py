import numpy as np
import pytest
import safetensors.torch
import soundfile
import torch
from torchvision.models import resnet50

from seld.errors import SeldError
from seld.features.settings import VisualFeatureSettings
from seld.features.visual import visual_features
from seld.features.weights import find_weights
from seld.io.datadir import DataDir
from seld.io.recording import Recording
from seld.io.video import pictures_at
from seld.io.video_writing import write_video
from seld.spatial import IDENTITY, SWAPS
from tests.helpers import burst_recording, degrees_apart, heard_direction, unit

DEFAULT = VisualFeatureSettings()


def marked_video(path, azimuth, elevation, frames=3):
    picture = np.full((224, 448, 3), 120, np.uint8)
    row, column = int((90 - elevation) / 180 * 224), int((180 - azimuth) / 360 * 448)
    dice = np.random.default_rng(0).integers(0, 2, (4, 6, 3)) * 255
    picture[row - 16 : row + 16, column - 24 : column + 24] = dice.repeat(8, 0).repeat(8, 1)
    write_video(path, iter([picture] * frames), 10)
    return path


def test_the_features_are_plain_resnet_50s_for_every_view(tmp_path):
    video = marked_video(tmp_path / "a.mp4", 155, 26)  # where a centre crop would hide it
    views = visual_features(video, 0.3, SWAPS, VisualFeatureSettings(frame_step=2))
    assert views.shape == (8, 3, 49)

    network = resnet50().eval()
    network.load_state_dict(safetensors.torch.load_file(find_weights(DEFAULT.weights)))
    picture = next(pictures_at(video, [0], 224, 224))
    by_hand = {3: picture, 4: picture[::-1, ::-1], 5: np.roll(picture[::-1], -56, axis=1)}
    for number, pixels in by_hand.items():
        scaled = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        with torch.no_grad():
            backbone = torch.nn.Sequential(*list(network.children())[:-2])
            expected = backbone(torch.tensor(scaled).float().permute(2, 0, 1)[None]).mean(1).numpy()
        error = np.linalg.norm(views[number - 1, 0] - expected.ravel()) / np.linalg.norm(expected)
        assert error < 0.1  # bf16 where the processor has it
    assert np.linalg.norm(views[2, 0] - views[3, 0]) > 0.3 * np.linalg.norm(views[2, 0])


@pytest.mark.parametrize("azimuth", [160, -160])
def test_the_whole_panorama_reaches_the_encoder(tmp_path, azimuth):
    behind, ahead = (
        visual_features(marked_video(tmp_path / "a.mp4", a, 0), 0.1, [IDENTITY], DEFAULT)
        for a in (azimuth, 0)
    )
    gain_by_column = (behind - ahead).reshape(7, 7).sum(axis=0)
    assert abs(gain_by_column.argmax() - (180 - azimuth) / 360 * 6) < 1


def test_weights_are_never_made_up(tmp_path):
    video, path = marked_video(tmp_path / "a.mp4", 0, 0), tmp_path / "w.safetensors"
    settings = VisualFeatureSettings(weights=str(path))
    with pytest.raises(SeldError, match="there is no file"):
        visual_features(video, 0.3, [IDENTITY], settings)
    safetensors.torch.save_file({"conv1.weight": torch.zeros(64, 3, 7, 7)}, path)
    with pytest.raises(SeldError, match="not the weights"):
        visual_features(video, 0.3, [IDENTITY], settings)


def test_a_torchvision_file_gives_the_same_features(tmp_path):
    video = marked_video(tmp_path / "a.mp4", 0, 0, frames=1)
    torch.save(safetensors.torch.load_file(find_weights(DEFAULT.weights)), tmp_path / "w.pth")
    local = VisualFeatureSettings(weights=str(tmp_path / "w.pth"))
    assert np.array_equal(*(visual_features(video, 0.1, [IDENTITY], s) for s in (local, DEFAULT)))


def test_exported_audio_video_and_labels_agree(seld, tmp_path):
    plain = burst_recording(tmp_path, "a", 60, 30, seconds=1)
    video = marked_video(tmp_path / "a.mp4", 60, 30, frames=10)
    DataDir([Recording("a", plain.audio, "r", 1, plain.labels, video)]).write(tmp_path / "data")
    seld("augment", tmp_path / "data", tmp_path / "out", "--export")
    assert "another data directory" in seld("augment", *[tmp_path / "data"] * 2, fails=True)

    labels = set()
    for view in DataDir.read(tmp_path / "out").recordings:
        label = view.events().direction[0]
        labels.add(tuple(label.round(3)))
        assert degrees_apart(heard_direction(soundfile.read(view.audio)[0]), label) < 0.1
        picture = next(pictures_at(view.video, [0.5], 180, 360)).astype(int)
        rows, columns = np.nonzero(abs(picture - 120).max(axis=2) > 40)
        assert degrees_apart(unit(179.5 - columns.mean(), 89.5 - rows.mean()), label) < 2
    assert len(labels) == 8
