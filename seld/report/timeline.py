"""One recording in time: its spectrogram, and the reference's and the prediction's events."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D

from seld.events.table import FRAMES_PER_SECOND, Events
from seld.features.audio import HOP, audio_features, mel_filters
from seld.features.settings import AudioFeatureSettings
from seld.io.audio import SAMPLE_RATE
from seld.io.blocks import in_blocks_of
from seld.report.figures import drawing, encoded, shortened
from seld.report.palette import colour_of
from seld.spatial import to_angles

COLUMNS = 1500  # of the spectrogram at most, and of dots along any one track
BANDS = 96
RANGE_DB = 70
# Colours are mixed with white, not made transparent, so that dots which overlap stay as pale.
_LOOKS = {"reference": (7.0, 0.7), "prediction": (2.2, 0.0)}


@dataclass(frozen=True)
class Timeline:
    classes: Sequence[str]
    reference: Events | None
    prediction: Events | None
    seconds: tuple[float, float]
    title: str = ""

    def draw(self, audio: Iterable[np.ndarray] | None = None, kind: str = "png") -> bytes:
        """The audio is that between `seconds`."""
        frames = (round(time * FRAMES_PER_SECOND) for time in self.seconds)
        span, both = tuple(frames), zip(_LOOKS, (self.reference, self.prediction), strict=True)
        shown = {role: events.between(*span) for role, events in both if events is not None}
        together = Events.concatenate(shown.values())
        present = np.unique(together.class_id)
        heights = {
            "spectrogram": 1.6 * (audio is not None),
            "activity": 0.3 + 0.18 * min(len(present), 60),
            "azimuth": 1.3,
            "elevation": 0.9,
            "distance": 0.9 * np.isfinite(together.distance).any(),
        }
        heights = {panel: height for panel, height in heights.items() if height}
        with drawing(0.8 + sum(heights.values())) as figure:
            column = figure.subplots(len(heights), sharex=True, height_ratios=[*heights.values()])
            panels = dict(zip(heights, column, strict=True))
            if audio is not None:
                self._spectrogram(panels["spectrogram"], audio)
            for role, events in shown.items():
                self._dots(panels, events, present, *_LOOKS[role])
            self._label(panels, present, list(shown))
            column[0].set_title(self.title, loc="left")
            column[-1].set(xlabel="seconds", xlim=self.seconds)
            figure.align_ylabels()
            return encoded(figure, kind)

    def _spectrogram(self, axes: Axes, audio: Iterable[np.ndarray]) -> None:
        start, end = self.seconds
        rows = max(1, round((end - start) * SAMPLE_RATE / HOP / COLUMNS))
        levels = (f[:, :BANDS] for f in audio_features(audio, AudioFeatureSettings(BANDS)))
        if columns := [block.max(axis=0) for block in in_blocks_of(rows, levels)]:
            floor, extent = np.max(columns) - RANGE_DB, (start, end, -0.5, BANDS - 0.5)
            picture = np.transpose(columns)
            axes.imshow(picture, "magma", aspect="auto", vmin=floor, origin="lower", extent=extent)
        filters, kilohertz = mel_filters(BANDS), [0.5, 1, 2, 4, 8]
        bins = np.rint(np.array(kilohertz) * 2000 / SAMPLE_RATE * (len(filters) - 1)).astype(int)
        axes.set_yticks(filters[bins].argmax(axis=1), [f"{k:g}" for k in kilohertz])
        axes.set_ylabel("W, kHz")

    def _dots(
        self,
        panels: dict[str, Axes],
        events: Events,
        present: np.ndarray,
        size: float,
        white: float,
    ) -> None:
        step = max(1, round((self.seconds[1] - self.seconds[0]) * FRAMES_PER_SECOND / COLUMNS))
        for row, class_id in enumerate(present):
            own = events[events.class_id == class_id]
            cells = np.column_stack([own.frame // step, own.ranks()])
            own = own[np.unique(cells, axis=0, return_index=True)[1]]
            azimuth, elevation = to_angles(own.direction)
            colour = white + (1 - white) * np.array(to_rgb(colour_of(class_id)))
            for panel, values in {
                "activity": np.full(len(own), row),
                "azimuth": azimuth,
                "elevation": elevation,
                "distance": own.distance,
            }.items():
                if panel in panels:
                    times = (own.frame + 0.5) / FRAMES_PER_SECOND
                    panels[panel].plot(times, values, "o", ms=size, mew=0, color=colour)

    def _label(self, panels: dict[str, Axes], present: np.ndarray, roles: list[str]) -> None:
        activity = panels["activity"]
        activity.set_yticks(range(len(present)), [shortened(self.classes[c]) for c in present])
        activity.set_ylim(max(len(present), 1) - 0.4, -0.6)
        panels["azimuth"].set(ylabel="azimuth, °", ylim=(-195, 195), yticks=range(-180, 181, 90))
        panels["elevation"].set(ylabel="elevation, °", ylim=(-95, 95), yticks=range(-90, 91, 45))
        if "distance" in panels:
            panels["distance"].set(
                ylabel="distance, m", ylim=(0, 1.1 * panels["distance"].get_ylim()[1])
            )
        for panel in panels.keys() - {"spectrogram"}:
            panels[panel].grid(axis="y")
        keys = [
            Line2D([], [], ls="", marker="o", ms=size, mew=0, color=str(white), label=role)
            for role, (size, white) in _LOOKS.items()
            if role in roles
        ]
        if keys:
            top = next(iter(panels.values()))
            top.legend(handles=keys, ncols=2, loc="lower right", bbox_to_anchor=(1, 1), borderpad=0)
