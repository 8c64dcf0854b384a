"""Reading back the curves that training wrote for TensorBoard."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

Curves = dict[str, dict[int, float]]  # by tag, and then by step
CURVES_FOLDER = "tensorboard"
_LENGTH_BYTES, _CHECKSUM_BYTES = 8, 4


def read_curves(phase: Path) -> Curves:
    from google.protobuf.message import DecodeError
    from tensorboardX.proto.event_pb2 import Event

    curves: Curves = defaultdict(dict)
    for path in sorted((phase / CURVES_FOLDER).glob("events.out.tfevents.*")):
        with suppress(DecodeError):  # a crashed node's file may end in anything
            for event in map(Event.FromString, _records(path.read_bytes())):
                for scalar in event.summary.value:
                    curves[scalar.tag][event.step] = scalar.simple_value
    return dict(curves)


def _records(content: bytes) -> Iterator[bytes]:
    """A killed run leaves its last one unfinished."""
    place = 0
    while length := int.from_bytes(content[place : place + _LENGTH_BYTES], "little"):
        start = place + _LENGTH_BYTES + _CHECKSUM_BYTES
        if (place := start + length + _CHECKSUM_BYTES) <= len(content):
            yield content[start : start + length]
