"""One run of one system: its settings, and where its results go. Paths are from the recipe."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from seld import config
from seld.errors import SeldError
from seld.io.files import read_record, write_record, write_text
from seld.recipe.smoke import shortened
from seld.system import System

RUN_FORMAT = 1
SIMULATION_STAGE = 2
DOWNLOADS = Path("downloads")
WEIGHTS = DOWNLOADS / "weights"


@dataclass(frozen=True)
class Given:
    """The folders that run.sh's options of the same names, or db.sh, point at."""

    corpus: Path | None = None
    synthetic: Path | None = None
    events: Path | None = None
    rirs: Path | None = None
    pictures: Path | None = None

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Given:
        return cls(**{name: Path(record[name]) for name in vars(cls()) if record.get(name)})

    def to_record(self) -> dict[str, str]:
        return {name: str(path) for name, path in vars(self).items() if path}

    @property
    def materials(self) -> Given:
        """Those that stage 2 reads."""
        return replace(self, corpus=None, synthetic=None)


@dataclass(frozen=True)
class Run:
    folder: Path
    system: System
    given: Given = Given()
    options: tuple[str, ...] = ()  # of run.sh, other than the paths and the stages
    smoke: bool = False

    @property
    def system_name(self) -> str:
        return self.options[self.options.index("--system") + 1]

    @property
    def data(self) -> Path:
        return "data" / self._apart

    @property
    def dump(self) -> Path:
        return "dump" / self._apart

    @property
    def _apart(self) -> Path:
        is_mic = self.system.audio_features.format == "mic"
        return Path("smoke" * self.smoke, "mic" * is_mic)

    @property
    def decode(self) -> Path:
        return self.folder / "decode_test"

    @property
    def materials_record(self) -> Path:
        return self.data / "sounds.json"

    def save(self) -> None:
        """Write the settings down whole, for the stages and their tasks to read."""
        write_text(self.folder / "config.yaml", config.dump(self.system))
        write_record(
            self.folder / "run.json",
            RUN_FORMAT,
            **self.given.to_record(),
            options=self.options,
            smoke=self.smoke,
        )

    @classmethod
    def load(cls, folder: Path) -> Run:
        if not (record := read_record(folder / "run.json", RUN_FORMAT)):
            raise SeldError(f"{folder}: not set up; stages are started by run.sh")
        system = config.load(System, folder / "config.yaml")
        return cls(
            folder, system, Given.from_record(record), tuple(record["options"]), record["smoke"]
        )


def configure(
    name: str,
    tag: str,
    overrides: str,
    given: Given,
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
    typed = {"--system": name, "--tag": tag, "--set": overrides, "--smoke": "true" * smoke}
    options = tuple(word for option in typed.items() if option[1] for word in option)
    system = config.load(System, path, overrides)
    if smoke:
        system = shortened(system)
    run = Run(folder, system, given, options, smoke)
    if first_stage > SIMULATION_STAGE:  # go on with the scenes that are there
        records = filter(Path.exists, (folder / "run.json", run.materials_record))
        earlier = Given.from_record(next((read_record(r, RUN_FORMAT) for r in records), {}))
        run = replace(
            run, given=Given.from_record(earlier.materials.to_record() | given.to_record())
        )
    return run
