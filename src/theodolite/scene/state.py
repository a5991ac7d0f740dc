"""What a scene holds. All of it is immutable; bulky parts are named blobs in the store.

The world is in metres, right-handed, with +z up and the floor at 0.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.camera import Camera


@dataclass(frozen=True, eq=False)
class Frame:
    file: str  # the user's file, relative to the folder that holds all the frames
    image: str  # blob: upright colour
    width: int
    height: int
    time_s: float | None = None
    camera: Camera | None = None  # on the colour's grid
    world_from_camera: Array | None = None
    depth: str | None = None  # blob: uint16 millimetres, registered to the colour, perhaps at a smaller size
    group: int | None = None  # frames that are tied together share one; None if unplaced


@dataclass(frozen=True)
class View:
    """One frame's mask of an object."""

    frame: int
    mask: str  # blob, on the frame's depth grid
    pointed: bool = False  # the user's own box or click made it, so it outvotes the others


@dataclass(frozen=True)
class Doubt:
    """Half-widths of 90% intervals, and the ways in which the object may go on beyond what was seen."""

    position_m: float = 0.0  # of any seen surface, from depth and pose error
    length_m: float = 0.0  # further, along the box's first axis, from what was not seen
    width_m: float = 0.0  # likewise along its second
    cut: tuple[str, ...] = ()  # of "top", "bottom" and "side": it leaves the picture there in every view


@dataclass(frozen=True, eq=False)
class Instance:
    name: str
    label: str
    source: str  # "detector", "box", "point" or "stated"
    box: Box
    axes: Array | None = None  # columns: its own right, down and forward, once it has a facing
    points: str | None = None  # blob: float32 (n, 3), within the box
    views: tuple[View, ...] = ()
    frames: tuple[int, ...] = ()  # every frame that shows it, masked or not
    doubt: Doubt = Doubt()
    kind: str | None = None  # the detector's class, if the detector found it
    same_as: str | None = None  # an earlier instance that is the same object
    note: str = ""


@dataclass(frozen=True, eq=False)
class Ground:
    """How the world was levelled."""

    world_from_capture: Array
    floor: Literal["seen", "stated", "unknown"]  # if unknown, 0 is a guess and heights above the floor are refused
    tilt_deg: float  # half-width of the 90% interval on up


@dataclass(frozen=True, eq=False)
class SceneState:
    frames: tuple[Frame, ...] = ()
    key_frames: tuple[int, ...] = ()  # few frames that cover the place, the most telling first
    cloud: str | None = None  # blob: records of `xyz` float32 and `rgb` uint8
    ground: Ground | None = None
    scale_source: str = "none"
    input_digest: str = ""  # of the files and options that the frames came from
    instances: tuple[Instance, ...] = ()
    dropped: tuple[Instance, ...] = ()  # kept so that a later search does not bring them back
    searched: dict[str, tuple[int, ...]] = field(default_factory=dict)  # detector class -> frames looked at
    last_number: dict[str, int] = field(default_factory=dict)  # label -> highest number ever given

    def find(self, name: str) -> Instance | None:
        return next((instance for instance in self.instances if instance.name == name), None)

    def with_instance(self, instance: Instance) -> "SceneState":
        """Adds the instance, or replaces the one of that name in its place."""
        by_name = {old.name: old for old in self.instances} | {instance.name: instance}
        label, _, number = instance.name.rpartition("_")
        numbers = self.last_number
        if number.isdecimal():
            numbers = numbers | {label: max(int(number), numbers.get(label, 0))}
        return replace(self, instances=tuple(by_name.values()), last_number=numbers)

    def without_instance(self, name: str) -> "SceneState":
        return replace(self, instances=tuple(instance for instance in self.instances if instance.name != name))

    def next_name(self, label: str) -> str:
        stem = label.replace(" ", "_")
        return f"{stem}_{self.last_number.get(stem, 0) + 1}"
