"""What a capture's files claim. Nothing here has been checked against the depth yet."""

from dataclasses import dataclass
from pathlib import Path

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera


@dataclass(frozen=True)
class Shot:
    """One frame on disk."""

    colour: Path
    depth: Path | None = None
    camera: Camera | None = None  # on the colour's or the depth's pixel grid; `resized` gives the other
    world_from_camera: Array | None = None  # OpenCV axes; None where the file has no pose or tracking was lost
    time_s: float | None = None  # since the first frame


@dataclass(frozen=True)
class Capture:
    layout: str  # as a reading names it: "TUM RGB-D"
    shots: tuple[Shot, ...]
    depth_units_per_m: float = 1000.0
    metric_poses: bool = True  # False where the layout leaves the scale of positions open
    up_hint: Array | None = None  # in the poses' world, from an accelerometer; good to about 10 degrees
    notes: tuple[str, ...] = ()  # whole sentences: what was assumed or skipped
