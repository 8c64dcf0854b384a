"""Finding ResNet-50's ImageNet weights. The network is touched only if they are not here yet."""

from pathlib import Path

from seld.errors import SeldError
from seld.features.settings import VisualFeatureSettings
from seld.io.files import link_or_copy

FILE_SUFFIXES = (".safetensors", ".pth", ".pt", ".bin")
_REMEDY = "run stage 0 where the network can be reached, or set visual_features.weights to a file"


def local_file(weights: str) -> Path | None:
    return Path(weights).expanduser() if weights.endswith(FILE_SUFFIXES) else None


def find_weights(weights: str, online: bool = True) -> Path:
    if path := local_file(weights):
        if not path.is_file():
            raise SeldError(f"visual_features.weights: there is no file {path}")
        return path
    try:
        return _from_torchvision(online) if weights == "torchvision" else _from_hub(weights, online)
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        reason = str(error).partition("\n")[0]
        raise SeldError(f"cannot get the weights '{weights}' ({reason}); {_REMEDY}") from None


def trusted(weights: str) -> str:
    """Another's model file may name any repository. Only the usual ones are fetched unasked."""
    if local_file(weights) or weights in (VisualFeatureSettings.weights, "torchvision"):
        return weights
    try:
        return str(_from_hub(weights, online=False))
    except OSError, ValueError:
        advice = f"to download them, repeat that with --visual-weights {weights}"
        raise SeldError(f"the model asks for the weights '{weights}'; {advice}") from None


def keep_weights(weights: str, folder: Path) -> Path:
    """Put them in a folder that compute nodes share; they may not see this machine's cache."""
    if local_file(weights):
        return find_weights(weights)
    if not (kept := _kept(weights, folder)).exists():
        link_or_copy(find_weights(weights).resolve(), kept)
    return kept


def find_offline(weights: str, folder: Path) -> Path:
    kept = _kept(weights, folder)
    return kept if kept.exists() else find_weights(weights, online=False)


def _kept(weights: str, folder: Path) -> Path:
    return folder / (
        weights.replace("/", "--") + (".pth" if weights == "torchvision" else ".safetensors")
    )


def _from_hub(repository: str, online: bool) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repository, "model.safetensors"), str):
        return Path(cached)
    if not online:
        raise FileNotFoundError("they are not here")
    return Path(hf_hub_download(repository, "model.safetensors"))


def _from_torchvision(online: bool) -> Path:
    import torch
    from torchvision.models import ResNet50_Weights

    weights = ResNet50_Weights.IMAGENET1K_V2
    path = Path(torch.hub.get_dir(), "checkpoints", weights.url.rpartition("/")[2])
    if not path.exists():
        if not online:
            raise FileNotFoundError("they are not here")
        weights.get_state_dict(check_hash=True, weights_only=True)
    return path
