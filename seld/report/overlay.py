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
MOST_MARKS = 30  # of either kind, in one picture
Box = tuple[float, float, float]  # a name's left, right and top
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
        taken: list[Box] = []
        for events in self.prediction, self.reference:
            for row in range(*events.frame.searchsorted([frame, frame + 1]))[:MOST_MARKS]:
                self._mark(image, events, row, taken)
        return np.asarray(image)

    def _mark(self, image: Image.Image, events: Events, row: int, taken: list[Box]) -> None:
        pen, (width, height) = ImageDraw.Draw(image), image.size
        y, column = map(int, to_pixel(events.direction[row], height, width))
        colour, metres = colour_of(events.class_id[row]), events.distance[row]
        degrees = np.degrees(np.arctan2(RING_METRES, np.nan_to_num(metres, nan=GUESSED_METRES)))
        radius, arm = float(np.clip(degrees, *RING_DEGREES)) / 180 * height, 3 * self.stroke
        is_predicted = events is self.prediction
        for x in column - width, column, column + width:  # the edges meet behind the camera
            if is_predicted:
                ring = x - radius, y - radius, x + radius, y + radius
                pen.ellipse(ring, None, colour, self.stroke)
            else:
                pen.line((x - arm, y, x + arm, y), colour, self.stroke)
                pen.line((x, y - arm, x, y + arm), colour, self.stroke)

        text = shortened(self.classes[events.class_id[row]])
        text += f" {metres:.1f} m" if np.isfinite(metres) else ""
        length, line = self.font.getlength(text), 1.3 * self.font.size
        left = max(0, min(column - length / 2, width - length))
        top, step = (y - radius - line, -line) if is_predicted else (y + radius, line)
        while any(a < left + length and left < b and abs(top - t) < line - 1 for a, b, t in taken):
            top += step
        taken.append((left, left + length, top))
        place = left, max(0, min(top, height - line))
        pen.text(place, text, "white", self.font, stroke_width=2, stroke_fill=colour)


def as_stereo(foa: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Two cardioids, to the left and to the right."""
    cardioids = (foa_gains(to_vector([90, -90], 0)).T / 2).astype(np.float32)
    return (block @ cardioids for block in foa)
