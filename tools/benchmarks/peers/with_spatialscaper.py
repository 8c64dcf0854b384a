"""Times SpatialScaper on the scenes that simulation.py wrote. It runs in the peer's Python."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import spatialscaper
from spatialscaper.core import Event
from spatialscaper.sofa_utils import create_srir_sofa

ROOM = "gym"  # it takes only the names of its own rooms


def write_room(work: Path) -> None:
    responses, positions = np.load(work / "responses.npy"), np.load(work / "positions.npy")
    (work / "spatialscaper_RIRs").mkdir()
    path = work / "spatialscaper_RIRs" / f"{ROOM}_foa.sofa"
    create_srir_sofa(path, responses, positions, np.zeros_like(positions))


def scaper_for(work: Path, sources: list[dict]) -> spatialscaper.Scaper:
    scaper = spatialscaper.Scaper(60, str(work / "sounds"), str(work), "foa", ROOM, False)
    scaper.add_background()
    scaper.fg_events = [
        Event(
            "music", s["file"], 0, s["start"], s["seconds"], 20, "foreground", None, None, s["path"]
        )
        for s in sources
    ]
    return scaper


def time_scenes(work: Path) -> None:
    """As it is used, and again with the room already in memory."""
    scenes = json.loads((work / "scenes.json").read_text())
    out = str(work / "peer" / "scene")
    scaper_for(work, scenes[0][:1]).generate(out, out)  # its libraries compile on first use
    whole = loading = 0.0
    for sources in scenes:
        scaper = scaper_for(work, sources)
        started = time.process_time()
        room = scaper.get_room_irs_wav_xyz()
        loading += time.process_time() - started
        scaper.get_room_irs_wav_xyz = lambda room=room: room
        scaper.generate(out, out)
        whole += time.process_time() - started
        del room, scaper
    (work / "peer.json").write_text(json.dumps({"whole": whole, "loading": loading}))


if __name__ == "__main__":
    {"room": write_room, "scenes": time_scenes}[sys.argv[1]](Path(sys.argv[2]))
