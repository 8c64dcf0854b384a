"""One YAML file as the settings that each package declares for itself."""

from dataclasses import dataclass
from typing import Annotated

from seld.config import Range
from seld.corpora.settings import CorpusSettings
from seld.features.settings import AudioFeatureSettings, VisualFeatureSettings
from seld.inference.spec import ModelSpec
from seld.models.settings import ModelSettings
from seld.representations.settings import DecodeSettings, OutputSettings
from seld.simulation.settings import SimulationSettings
from seld.training.settings import PhaseSettings


@dataclass(frozen=True)
class ScoringSettings:
    segments: bool = False  # of 1 s, as in the challenges before 2024


@dataclass(frozen=True)
class System:
    corpus: CorpusSettings
    seed: Annotated[int, Range(0, 2**31)] = 0  # of training; simulation has its own
    simulation: SimulationSettings = SimulationSettings()
    audio_features: AudioFeatureSettings = AudioFeatureSettings()
    visual_features: VisualFeatureSettings = VisualFeatureSettings()
    model: ModelSettings = ModelSettings()
    output: OutputSettings = OutputSettings()
    decode: DecodeSettings = DecodeSettings()
    scoring: ScoringSettings = ScoringSettings()
    evaluation: bool = False  # whether stage 0 downloads the unlabelled evaluation split too
    init: str | None = None  # a model file to start from
    pretrain: PhaseSettings | None = None
    finetune: PhaseSettings | None = None

    def __post_init__(self) -> None:
        if not self.phases:
            raise ValueError("a system needs pretrain, finetune or both")
        for phase in self.phases.values():
            self.spec(phase)
            is_simulated = any(name.startswith("sim_") for name in phase.data)
            adds_sound = phase.augment.noise or phase.augment.superpose
            if self.audio_features.format == "mic" and (is_simulated or adds_sound):
                raise ValueError("sim_* data, augment.noise and .superpose are for FOA only")

    @property
    def phases(self) -> dict[str, PhaseSettings]:
        both = {"pretrain": self.pretrain, "finetune": self.finetune}
        return {name: phase for name, phase in both.items() if phase}

    @property
    def last_phase(self) -> str:
        return list(self.phases)[-1]

    @property
    def uses_video(self) -> bool:
        return any(phase.uses_video for phase in self.phases.values())

    @property
    def training_sets(self) -> list[str]:
        return sorted({name for phase in self.phases.values() for name in phase.data})

    def spec(self, phase: PhaseSettings) -> ModelSpec:
        return ModelSpec(
            self.corpus.classes,
            phase.network,
            self.model,
            self.output,
            self.decode,
            self.audio_features,
            self.visual_features if phase.uses_video else None,
            phase.crop_frames,
            self.corpus.distance,
        )
