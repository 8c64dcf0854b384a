"""Finding ResNet-50's ImageNet weights. The network is touched only if they are not here yet."""

from pathlib import Path

from seld.errors import SeldError

FILE_SUFFIXES = (".safetensors", ".pth", ".pt", ".bin")
_REMEDY = "run stage 0 where the network can be reached, or set visual_features.weights to a file"


def local_file(weights: str) -> Path | None:
    return Path(weights).expanduser() if weights.endswith(FILE_SUFFIXES) else None


def find_weights(weights: str) -> Path:
    if path := local_file(weights):
        if not path.is_file():
            raise SeldError(f"visual_features.weights: there is no file {path}")
        return path
    try:
        return _from_torchvision() if weights == "torchvision" else _from_hub(weights)
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        reason = str(error).partition("\n")[0]
        raise SeldError(f"cannot get the weights '{weights}' ({reason}); {_REMEDY}") from None


def _from_hub(repository: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(repository, "model.safetensors")
    return Path(
        cached if isinstance(cached, str) else hf_hub_download(repository, "model.safetensors")
    )


def _from_torchvision() -> Path:
    import torch
    from torchvision.models import ResNet50_Weights

    weights = ResNet50_Weights.IMAGENET1K_V2
    path = Path(torch.hub.get_dir(), "checkpoints", weights.url.rpartition("/")[2])
    if not path.exists():
        weights.get_state_dict(check_hash=True, weights_only=True)
    return path
