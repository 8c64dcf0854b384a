"""Small files in the layouts of the public records."""

import shutil
import subprocess

import numpy as np
import soundfile

from tests.room_files import write_metu, write_tau
from tests.zenodo_server import zipped

FSD50K_CLASSES = (
    "femaleSpeech maleSpeech clapping telephone laughter domesticSounds footsteps doorCupboard "
    "music musicInstrument waterTap bell knock"
)
KEYBOARD, KEYBOARD_AND_SPEECH, NOT_CHOSEN, SILENT = 900, 901, 902, 903


def split_zip(folder, name, *options):
    """By Info-ZIP, in parts of 64 kB."""
    command = ["zip", "-q", "-r", "-s", "64k", *options, f"{name}.zip", name]
    subprocess.run(command, cwd=folder, check=True)
    return {path.name: path.read_bytes() for path in sorted(folder.glob(f"{name}.z*"))}


def cut_up(name, data, parts=3):
    """As 7-Zip splits."""
    size = -(-len(data) // parts)
    return {f"{name}.{n + 1:03d}": data[n * size : (n + 1) * size] for n in range(parts)}


def whole_zip(folder, name):
    return folder.joinpath(shutil.make_archive(folder / name, "zip", folder, name)).read_bytes()


def write_noise(path, seed, level=0.1):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.random.default_rng(seed).normal(0, level, 22050), 44100)


def write_spatialscaper_output(folder, corpus):
    for number, audio in enumerate(sorted(corpus.glob("foa_dev/*test*/*.wav"))):
        name = f"fold5_room1_mix00{number}"
        for form in "foa", "mic", "labels":
            (folder / form).mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / f"foa/{name}.wav", soundfile.read(audio)[0] / 2, 24000)
        shutil.copy(audio, folder / f"mic/{name}.wav")
        (folder / f"labels/{name}.csv").write_text("7,2,0,107,-20,2.676\n")


def all_records(folder, corpus):
    write_tau(folder)
    write_metu(folder)
    chosen = [
        f"{name}/train/Some_label/{100 + n}.wav" for n, name in enumerate(FSD50K_CLASSES.split())
    ]
    chosen += [f"bell/train/Chime/{SILENT}.wav", f"bell/test/Chime/{NOT_CHOSEN}.wav"]
    for clip in *range(100, 113), KEYBOARD, KEYBOARD_AND_SPEECH, NOT_CHOSEN, SILENT:
        write_noise(folder / f"FSD50K.dev_audio/{clip}.wav", clip, 0.1 * (clip != SILENT))
    (folder / "FSD50K.ground_truth").mkdir()
    (folder / "FSD50K.ground_truth/dev.csv").write_text(
        "fname,labels,mids,split\n"
        f'{KEYBOARD},"Computer_keyboard,Typing,Domestic_sounds_and_home_sounds","/m/a,/m/b",train\n'
        f'{KEYBOARD_AND_SPEECH},"Computer_keyboard,Typing,Speech","/m/a,/m/b",val\n'
    )
    for track in 32, 33:
        write_noise(folder / f"fma_small/000/{track:06d}.mp3", track)
    synthetic = "DCASE Task 3 synthetic dataset 2024"
    write_spatialscaper_output(folder / synthetic, corpus)
    return {
        7880637: zipped(corpus),
        6408611: split_zip(folder, "TAU-SRIR_DB", "-fz") | split_zip(folder, "TAU-SNoise_DB", "-0"),
        2635758: {"spargair.zip": whole_zip(folder, "spargair")},
        6406873: {"FSD50K_selected.txt": "\r\n".join(chosen).encode()},
        4060432: split_zip(folder, "FSD50K.dev_audio")
        | {"FSD50K.ground_truth.zip": whole_zip(folder, "FSD50K.ground_truth")},
        10932241: cut_up(f"{synthetic}.zip", whole_zip(folder, synthetic), 5),
        "fma": {"fma_small.zip": whole_zip(folder, "fma_small")},
    }
