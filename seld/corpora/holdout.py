"""Holding whole rooms out of the training split, for validation and for testing."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence

from seld.corpora.settings import CorpusSettings
from seld.errors import SeldError, some_of
from seld.io.recording import Recording

MAX_OVERSHOOT = 1.5  # of the share that is asked for


def split_up(
    found: Mapping[str, list[Recording]], settings: CorpusSettings
) -> dict[str, list[Recording]]:
    """All three splits. Those that the corpus lacks are taken out of its training split."""
    splits = dict(found)
    for split, named, share in (
        ("test", settings.test_rooms, settings.test_share),
        ("valid", settings.valid_rooms, settings.valid_share),
    ):
        if split not in splits:
            training = splits["train"]
            rooms = _held_out_rooms(training, split, named, share)
            splits[split] = [recording for recording in training if recording.room in rooms]
            splits["train"] = [recording for recording in training if recording.room not in rooms]
        elif named:
            raise SeldError(f"corpus.{split}_rooms: the corpus has a {split} split of its own")
    return splits


def _held_out_rooms(
    recordings: Sequence[Recording], split: str, named: Sequence[str], share: float
) -> set[str]:
    rooms = sorted({recording.room for recording in recordings})
    if unknown := sorted(set(named) - set(rooms)):
        raise SeldError(
            f"corpus.{split}_rooms: the training split has no {some_of(unknown)}; "
            f"its rooms are {some_of(rooms)}"
        )
    if len(rooms) <= max(1, len(set(named))):
        raise SeldError(
            f"the training split has only {some_of(rooms)}, "
            f"so holding rooms out for data/{split} would leave none to train on"
        )
    return set(named) or _choose(recordings, share)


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
    held_out, rooms = 0.0, sorted(seconds)

    def is_spare(room: str) -> bool:
        return all(rooms_with[class_id] > 1 for class_id in classes[room])

    def merit(room: str) -> tuple[int, float]:
        return len(classes[room] - covered), seconds[room]

    # Merits change only when a class is gained, so many small rooms need few sortings.
    queue = deque(sorted(rooms, key=merit, reverse=True))
    while queue and held_out < wanted:
        room = queue.popleft()
        if is_spare(room) and held_out + seconds[room] <= MAX_OVERSHOOT * wanted:
            chosen.add(room)
            held_out += seconds[room]
            rooms_with.subtract(classes[room])
            if classes[room] - covered:
                covered |= classes[room]
                queue = deque(sorted(sorted(queue), key=merit, reverse=True))
    return chosen or {min(list(filter(is_spare, rooms)) or rooms, key=seconds.__getitem__)}
