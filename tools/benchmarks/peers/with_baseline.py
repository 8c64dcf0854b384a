"""Times the DCASE 2024 baseline's visual features and scorer, and has it dump one recording."""

from pathlib import Path

import cls_vid_features
import cv2
import numpy as np
import parameters
import torchvision
from cls_compute_seld_results import ComputeSELDResults
from cls_feature_class import FeatureClass
from stopwatch import serve, working

SETTINGS = parameters.get_params("3")
np.NaN = np.nan  # it is written for NumPy 1


def visual_features(work: Path) -> None:
    cls_vid_features.resnet50 = lambda weights: torchvision.models.resnet50()  # no download
    cv2.destroyAllWindows = lambda: None  # a headless OpenCV has none
    extractor = FeatureClass(SETTINGS)
    with working():
        extractor.extract_file_vid_feature((0, str(work / "video.mp4"), work / "video.npy"))


def score(work: Path, *options: str) -> None:
    with working():
        scorer = ComputeSELDResults(SETTINGS, str(work / "references"))
        scorer.get_SELD_Results(str(work / "predictions"), is_jackknife="--jackknife" in options)


def dump_one(work: Path) -> None:
    extractor, path = FeatureClass(SETTINGS), min(work.glob("audio/*.wav"))
    extractor.extract_file_feature((0, str(path), work / "baseline.npy"))


serve(visual_features, score, dump_one)
