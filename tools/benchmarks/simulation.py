"""Times our rendering and SpatialScaper's on the same scenes and responses, on one core.

The room is as large as one of TAU-SRIR's: 6,480 responses of 300 ms, on two circles at nine
heights. It takes 3 GB in the temporary folder.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np

from seld.events.table import FRAMES_PER_SECOND
from seld.io.audio import write_audio
from seld.memory import reuse_freed_memory
from seld.rooms.search import find_surveys
from seld.rooms.shoebox import EARLY_TAPS, Shoebox
from seld.simulation.bank import SoundBank
from seld.simulation.scene_set import SceneRecipe, SceneSet
from seld.simulation.settings import SceneSettings
from seld.spatial import to_vector

TAPS = 7200
# Near SpatialScaper's own: about 15 events of up to 10 s, half of them moving at up to 2 m/s.
SETTINGS = SceneSettings(
    max_overlap=2, density=0.7, event_seconds=(1, 10), moving_share=0.5, max_speed=2
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, metavar="SPATIALSCAPER", help="a checkout")
    parser.add_argument("--peer-python", default=sys.executable, help="one with its dependencies")
    parser.add_argument("--events", type=Path, required=True, metavar="DIR")
    parser.add_argument("--scenes", type=int, default=10)
    arguments = parser.parse_args()
    reuse_freed_memory()

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)

        def peer(task: str) -> None:
            driver = Path(__file__).with_name("peers") / "with_spatialscaper.py"
            environment = os.environ | {"PYTHONPATH": str(arguments.peer), "TQDM_DISABLE": "1"}
            command = [arguments.peer_python, driver, task, work]
            subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)

        write_responses(work)
        peer("room")
        surveys, bank = find_surveys(work / "spatialscaper_RIRs"), SoundBank.scan(arguments.events)
        recipe = SceneRecipe(bank, SETTINGS, 0, False, surveys, False, room_store=work)
        started = processor_seconds()
        recipe.convert_rooms()
        print(f"Converting the room, once: {processor_seconds() - started:.1f} s")

        with_sox = replace(SETTINGS, pitch_semitones=2, tempo=0.15, resampling=0)
        variants = {
            "seld": recipe,
            "seld, with SoX (other draws)": replace(recipe, settings=with_sox),
            "seld, in shoeboxes": replace(recipe, measured=()),
            "seld, with video (other draws)": replace(recipe, video=True),
        }
        times = {name: time_ours(r, arguments.scenes, work) for name, r in variants.items()}
        write_scenes(recipe, arguments.scenes, work)
        peer("scenes")
        theirs = json.loads((work / "peer.json").read_text())
        times["SpatialScaper"] = theirs["whole"]
        times["SpatialScaper, room in memory"] = theirs["whole"] - theirs["loading"]

    print("| Renderer | Times real time | Time against seld's |\n| --- | --- | --- |")
    for name, seconds in times.items():
        speed = arguments.scenes * SETTINGS.seconds / seconds
        print(f"| {name} | {speed:.1f} | {seconds / times['seld']:.1f} |")


def processor_seconds() -> float:
    return sum(os.times()[:4])  # SoX's too


def write_responses(work: Path) -> None:
    rng = np.random.default_rng(0)
    room = replace(Shoebox.draw(rng, (0.5, 0.5)), size=np.array([12, 12, 4]))
    room = replace(room, array=np.array([6, 6, 1.2]))
    circles = product((2.5, 5), np.linspace(-0.7, 0.7, 9))
    positions = np.concatenate([r * to_vector(range(360), 0) + [0, 0, z] for r, z in circles])
    responses = np.tile(room.tail[:, :TAPS], (len(positions), 1, 1))
    responses[..., :EARLY_TAPS] += room.responses(positions, 1)
    np.save(work / "responses.npy", responses)
    np.save(work / "positions.npy", positions)


def time_ours(recipe: SceneRecipe, count: int, work: Path) -> float:
    """From the bank's files to the scene's, with all the drawing, after one scene to warm up."""
    scenes = SceneSet(work / "ours", recipe, count + 1)
    scenes.render(count)
    started = processor_seconds()
    for number in range(count):
        scenes.render(number)
    return processor_seconds() - started


def write_scenes(recipe: SceneRecipe, count: int, work: Path) -> None:
    """The peer gets each source ready to convolve, which spares it work that ours is timed for."""
    scenes = []
    for number in range(count):
        scenes.append([])
        for source in recipe.draw(number)[0].sources:
            if source.sounding.any():
                path = work / "sounds" / "music" / f"{number}_{len(scenes[-1])}.wav"
                write_audio(path, [source.samples], 1, "FLOAT")
                start, seconds = np.array([source.start, len(source.sounding)]) / FRAMES_PER_SECOND
                way = source.positions.tolist()
                scenes[-1].append(
                    {"file": str(path), "start": start, "seconds": seconds, "path": way}
                )
    (work / "scenes.json").write_text(json.dumps(scenes))


if __name__ == "__main__":
    main()
