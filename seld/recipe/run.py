"""One run of one system: its settings, and where its results go. Paths are from the recipe."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from seld import config
from seld.errors import SeldError
from seld.io.files import read_record, write_record, write_text
from seld.recipe.smoke import shortened
from seld.system import System

RUN_FORMAT = 1
SIMULATION_STAGE = 2


@dataclass(frozen=True)
class Run:
    folder: Path
    system: System
    corpus: Path | None = None  # as given by --corpus or db.sh
    events: Path | None = None
    options: tuple[str, ...] = ()  # of run.sh, other than the paths and the stages
    smoke: bool = False

    @property
    def system_name(self) -> str:
        return self.options[self.options.index("--system") + 1]

    @property
    def data(self) -> Path:
        return Path("data", "smoke" if self.smoke else "")

    @property
    def dump(self) -> Path:
        return Path("dump", "smoke" if self.smoke else "")

    @property
    def decode(self) -> Path:
        return self.folder / "decode_test"

    @property
    def sounds_record(self) -> Path:
        return self.data / "sounds.json"

    @property
    def sounds_origin(self) -> str:
        stand_in = "generated tones" if self.smoke else "the training recordings"
        return str(self.events or f"{stand_in} (no --events)")

    def save(self) -> None:
        """Write the settings down whole, for the stages and their tasks to read."""
        write_text(self.folder / "config.yaml", config.dump(self.system))
        write_record(
            self.folder / "run.json",
            RUN_FORMAT,
            corpus=self.corpus and str(self.corpus),
            events=self.events and str(self.events),
            options=self.options,
            smoke=self.smoke,
        )

    @classmethod
    def load(cls, folder: Path) -> "Run":
        if not (record := read_record(folder / "run.json", RUN_FORMAT)):
            raise SeldError(f"{folder}: not set up; stages are started by run.sh")
        corpus, events = (record[key] and Path(record[key]) for key in ("corpus", "events"))
        system = config.load(System, folder / "config.yaml")
        return cls(folder, system, corpus, events, tuple(record["options"]), record["smoke"])


def configure(
    name: str,
    tag: str,
    overrides: str,
    corpus: Path | None,
    events: Path | None,
    smoke: bool,
    first_stage: int,
) -> Run:
    """Check the settings, and find the folder that they belong in."""
    for option, value in ("--system", name), ("--tag", tag or "none"):
        if not re.fullmatch(r"\w[\w.+-]*", value):
            raise SeldError(f"{option} '{value}': use only letters, digits and _ . + -")
    if not (path := Path("conf", f"{name}.yaml")).is_file():
        known = sorted(file.stem for file in Path("conf").glob("*.yaml"))
        raise SeldError(f"--system {name}: there is no {path}; the systems are {', '.join(known)}")
    folder = Path("exp", "_".join(filter(None, (name, tag, "smoke" * smoke))))
    given = {"--system": name, "--tag": tag, "--set": overrides, "--smoke": "true" * smoke}
    options = tuple(word for option in given.items() if option[1] for word in option)
    system = config.load(System, path, overrides)
    if smoke:
        system = shortened(system)
    run = Run(folder, system, corpus, events, options, smoke)
    if not events and first_stage > SIMULATION_STAGE:  # go on with the scenes that are there
        records = folder / "run.json", run.sounds_record
        earlier = next(filter(None, (read_record(record, RUN_FORMAT) for record in records)), {})
        run = replace(run, events=Path(earlier["events"]) if earlier.get("events") else None)
    return run
