"""Holding whole rooms out of the training split, for validation."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from seld.corpora.settings import CorpusSettings
from seld.errors import SeldError, some_of
from seld.io.datadir import Recording

MAX_OVERSHOOT = 1.5  # of `valid_share`


def validation_rooms(recordings: Sequence[Recording], settings: CorpusSettings) -> set[str]:
    rooms = sorted({recording.room for recording in recordings})
    if unknown := sorted(set(settings.valid_rooms) - set(rooms)):
        raise SeldError(
            f"corpus.valid_rooms: the training split has no {some_of(unknown)}; "
            f"its rooms are {some_of(rooms)}"
        )
    if len(rooms) <= max(1, len(set(settings.valid_rooms))):
        raise SeldError(
            f"the training split has only {some_of(rooms)}, "
            "so holding rooms out for validation would leave none to train on"
        )
    return set(settings.valid_rooms) or _choose(recordings, settings.valid_share)


def _choose(recordings: Sequence[Recording], share: float) -> set[str]:
    """Add the room that brings the most classes, but never the last one to hold a class."""
    seconds: dict[str, float] = defaultdict(float)
    classes: dict[str, set[int]] = defaultdict(set)
    for recording in recordings:
        seconds[recording.room] += recording.seconds or 0
        classes[recording.room].update(recording.events().class_id.tolist())
    wanted = share * sum(seconds.values())
    rooms_with = Counter(class_id for held in classes.values() for class_id in held)

    chosen: set[str] = set()
    covered: set[int] = set()
    while (held_out := sum(seconds[room] for room in chosen)) < wanted:
        spare = [
            room
            for room in sorted(seconds.keys() - chosen)
            if all(rooms_with[class_id] > 1 for class_id in classes[room])
        ]
        fitting = [room for room in spare if held_out + seconds[room] <= MAX_OVERSHOOT * wanted]
        if not fitting:
            return chosen or {min(spare or sorted(seconds), key=seconds.__getitem__)}
        best = max(fitting, key=lambda room: (len(classes[room] - covered), seconds[room]))
        chosen.add(best)
        covered |= classes[best]
        rooms_with.subtract(classes[best])
    return chosen
