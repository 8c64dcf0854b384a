"""Events drawn on the pictures of a 360-degree video."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from seld.events.table import FRAMES_PER_SECOND, Events
from seld.report.figures import shortened
from seld.report.palette import colour_of
from seld.spatial import foa_gains, to_pixel, to_vector

RING_METRES = 0.3  # so that a ring shrinks with distance, as its source does
RING_DEGREES = (3, 18)
GUESSED_METRES = 2
FONT = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans-Bold.ttf")


class Overlay:
    """A prediction is a ring with its name above; a reference is a cross with its name below."""

    def __init__(
        self, classes: Sequence[str], prediction: Events, reference: Events, height: int
    ) -> None:
        self.classes, self.prediction, self.reference = classes, prediction, reference
        self.font = ImageFont.truetype(FONT, max(9, height // 32))
        self.stroke = max(2, height // 200)

    def drawn_on(self, picture: np.ndarray, time: float) -> np.ndarray:
        frame, image = int(time * FRAMES_PER_SECOND), Image.fromarray(picture)
        for events in self.reference, self.prediction:
            for row in range(*events.frame.searchsorted([frame, frame + 1])):
                self._mark(image, events, row)
        return np.asarray(image)

    def _mark(self, image: Image.Image, events: Events, row: int) -> None:
        pen, (width, height) = ImageDraw.Draw(image), image.size
        y, column = map(int, to_pixel(events.direction[row], height, width))
        colour, metres = colour_of(events.class_id[row]), events.distance[row]
        text = shortened(self.classes[events.class_id[row]])
        text += f" {metres:.1f} m" if np.isfinite(metres) else ""
        degrees = np.degrees(np.arctan2(RING_METRES, np.nan_to_num(metres, nan=GUESSED_METRES)))
        radius = float(np.clip(degrees, *RING_DEGREES)) / 180 * height
        line = 1.3 * self.font.size
        for x in column - width, column, column + width:  # the edges meet behind the camera
            if events is self.prediction:
                pen.ellipse(
                    (x - radius, y - radius, x + radius, y + radius), None, colour, self.stroke
                )
                top = max(0, y - radius - line)
            else:
                arm = 3 * self.stroke
                pen.line((x - arm, y, x + arm, y), colour, self.stroke)
                pen.line((x, y - arm, x, y + arm), colour, self.stroke)
                top = min(height - line, y + radius)
            pen.text((x, top), text, "white", self.font, "ma", stroke_width=2, stroke_fill=colour)


def as_stereo(foa: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Two cardioids, to the left and to the right."""
    cardioids = (foa_gains(to_vector([90, -90], 0)).T / 2).astype(np.float32)
    return (block @ cardioids for block in foa)
