"""Finding the measured rooms in a folder, whatever their formats."""

from pathlib import Path

from seld.errors import SeldError
from seld.io.audio import AUDIO_SUFFIXES
from seld.io.files import find_files
from seld.rooms import metu, sofa, tau, wav_folder
from seld.rooms.survey import Survey


def find_surveys(path: Path) -> tuple[Survey, ...]:
    suffixes = ".sofa", ".mat", ".csv", *AUDIO_SUFFIXES
    files = [path] if path.is_file() else find_files(path, suffixes)
    found = tuple(survey for form in (tau, metu, sofa, wav_folder) for survey in form.find(files))
    if not found:
        raise SeldError(
            f"{path}: holds no measured room; expected FOA in SOFA files, a folder of WAV files "
            "with positions.csv, TAU-SRIR_DB or METU's spargair"
        )
    return found
