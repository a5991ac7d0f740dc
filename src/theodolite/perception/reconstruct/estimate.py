"""What a back end is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field

from theodolite.geometry import Array
from theodolite.geometry.camera import USUAL_FOCAL, Camera
from theodolite.scene.doubt import Trust

WORKING_SIDE = 800

Progress = Callable[[str], None]


@dataclass(frozen=True, eq=False)
class Source:
    """One frame, with whatever its files say of it."""

    colour: Array  # upright RGB, at most WORKING_SIDE along its longer side
    camera: Camera | None = None  # on the colour's grid
    world_from_camera: Array | None = None
    depth: Array | None = None  # a sensor's, in metres; perhaps on a smaller grid
    lens: str = ""  # frames of one size that share this were taken with the same focal length
    focal_hint: float | None = None  # from EXIF, in lengths of the longer side

    def likely_camera(self, zoom: float = 1.0) -> Camera:
        height, width = self.colour.shape[:2]
        return self.camera or Camera.centred(width, height, zoom * (self.focal_hint or USUAL_FOCAL))


@dataclass(frozen=True, eq=False)
class Placement:
    """Where a back end put one frame. Lengths are in its group's own unit."""

    camera: Camera  # on the depth's grid, if there is depth
    world_from_camera: Array
    depth: Array | None = None  # float32, over the whole picture; 0 where unknown
    trust: Trust = field(default_factory=Trust)


Group = dict[int, Placement]  # by frame number; these share one world


@dataclass(frozen=True, eq=False)
class Estimate:
    groups: list[Group]  # a frame that is in none could not be placed
    notes: list[str] = field(default_factory=list)
    # Metres to the unit by a metric model's look at one frame, or None if it cannot tell. Each call takes seconds.
    gauge: Callable[[int], float | None] | None = None
    exact: bool = False  # the depth is a sensor's, in metres
    up_hint: Array | None = None  # from an accelerometer
    agreement: float | None = None  # of given poses with the depth
