"""Times PSELDNets' features, at our hop, in the 10 s pieces that it works on."""

from pathlib import Path

import numpy as np
import soundfile
import torch
from stopwatch import serve, working
from utils.feature import LogmelIV_Extractor

SETTINGS = {"window": "hann", "nfft": 1024, "hoplen": 480, "n_mels": 64, "sample_rate": 24000}


@torch.inference_mode()
def audio_features(work: Path) -> None:
    extractor = LogmelIV_Extractor({"data": SETTINGS})
    extractor(torch.zeros(1, 4, 24000))
    with working():
        for path in sorted(work.glob("audio/*.wav")):
            samples = torch.from_numpy(soundfile.read(path, dtype="float32")[0].T.copy())
            pieces = [extractor(piece[None]) for piece in samples.split(240_000, dim=1)]
            np.save(work / f"{path.stem}.npy", torch.cat(pieces, dim=2).numpy())


serve(audio_features)
