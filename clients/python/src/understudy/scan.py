"""What a robot's range sensor saw, in the scene's frame and unit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from understudy.v1 import control_pb2

# One more than the server takes, so that it refuses the scan and the tick stays small.
_TOO_MANY_POINTS = 2001
_TOO_MANY_SEGMENTS = 501
_TOO_MANY_VIEWS = 5


class Sensor(NamedTuple):
    """A stream that declares one brings the robot to rest whenever it has no fresh scan."""

    max_age: float
    """The seconds after its time for which a scan may be driven on."""
    resolution: float = 0
    """The widest angle between neighbouring beams, in radians. One degree by default."""


class View(NamedTuple):
    """A sector, or in three dimensions a cone. Within it, whatever is behind no point or segment is free."""

    at: ArrayLike
    facing: ArrayLike
    """The direction of its middle, as a vector."""
    angle: float
    """From edge to edge, in radians."""
    range: float


class Scan(NamedTuple):
    time: float
    """Of its oldest beam, on the clock of the steps."""
    views: Sequence[View]
    """The region that it covered: one to four."""
    points: ArrayLike = ()
    """Up to 2,000 rows of coordinates. Leave out beams that met nothing."""
    segments: ArrayLike = ()
    """Up to 500 pairs of such rows."""


def _flat(values: ArrayLike, shape: tuple[int, ...], most: int) -> list[float]:
    array = np.asarray(values, dtype=float)
    if array.size > 0 and array.shape[1:] != shape:
        raise ValueError("another shape would be read as other places")
    numbers: list[float] = array[:most].ravel().tolist()
    return numbers


def write_scan(scan: Scan, dimensions: int, message: control_pb2.Scan) -> None:
    """What cannot be read is sent as a bad scan, which has a defined answer, so that a step need not raise."""
    try:
        message.time = float(scan.time)
        for at, facing, angle, reach in scan.views[:_TOO_MANY_VIEWS]:
            view = message.views.add(angle=float(angle), range=float(reach))
            view.at.extend(_flat(at, (), dimensions + 1))
            view.facing.extend(_flat(facing, (), dimensions + 1))
        message.points.extend(_flat(scan.points, (dimensions,), _TOO_MANY_POINTS))
        message.segments.extend(_flat(scan.segments, (2, dimensions), _TOO_MANY_SEGMENTS))
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError):
        message.Clear()
        message.time = math.nan
