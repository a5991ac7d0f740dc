"""What a scene holds. All of it is immutable; bulky parts are named blobs in the store.

The world is in metres, right-handed, with +z up and the floor at 0.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.camera import Camera
from theodolite.scene.doubt import Doubt, Trust
from theodolite.scene.plan import Plan

THUMBNAIL_SIDE = 320  # the least, along the longer side, unless the frame is smaller


@dataclass(frozen=True, eq=False)
class Frame:
    file: str  # the user's file, relative to the folder that holds all the frames
    image: str  # blob: upright colour
    width: int
    height: int
    time_s: float | None = None
    camera: Camera | None = None  # on the colour's grid
    world_from_camera: Array | None = None
    depth: str | None = None  # blob: uint16 in `Scale.depth_unit_m`, registered to the colour, perhaps smaller
    group: int | None = None  # frames that are tied together share one; None if unplaced
    stated: bool = False  # the pose is what a user said of it, not a measurement
    thumbnail: str | None = None  # blob: a small JPEG, far quicker to decode
    trust: Trust = field(default_factory=Trust)
    first_group: int | None = None  # the group that it was measured in, if a statement has joined that to another


@dataclass(frozen=True)
class View:
    """One frame's mask of an object."""

    frame: int
    mask: str  # blob, on the frame's depth grid
    pointed: bool = False  # the user's own box or click made it, so it outvotes the others


@dataclass(frozen=True, eq=False)
class Instance:
    name: str
    label: str
    source: str  # "detector", "box", "point", "import", "region" or "stated"
    box: Box
    axes: Array | None = None  # columns: its own right, down and forward, once it has a facing
    points: str | None = None  # blob: float32 (n, 3), within the box. Without them the box is solid.
    outline: Array | None = None  # a region's corners on the floor, anticlockwise
    views: tuple[View, ...] = ()
    frames: tuple[int, ...] = ()  # every frame that shows it, masked or not
    doubt: Doubt = field(default_factory=Doubt)
    group: int = 0
    kind: str | None = None  # the detector's class, if the detector found it
    same_as: str | None = None  # an earlier instance that is the same object
    note: str = ""
    illusion: str = ""  # what it probably is instead, as in "a reflection of chair_1"; its label then leaves it out


@dataclass(frozen=True)
class Glimpse:
    """A sure detection that had too little depth to be placed."""

    kind: str
    frame: int
    box: tuple[float, ...]  # left, top, right and bottom, as shares of the picture


@dataclass(frozen=True, eq=False)
class Ground:
    """How the world was levelled."""

    world_from_capture: Array  # rigid, times `Scale.factor`
    floor: Literal["seen", "stated", "unknown"]  # if unknown, 0 is a guess and heights above the floor are refused
    tilt_deg: float  # half-width of the 90% interval on up; 90 if up is unknown
    floor_m: float = 0.0  # the same on the floor's height at the pivot
    pivot: tuple[float, float] = (0.0, 0.0)  # the middle of the floor that was seen


@dataclass(frozen=True)
class Statement:
    """A length that a user gave."""

    about: str  # which length, in words
    length_m: float
    factor: float  # what it makes of the input's lengths
    error: float  # relative half-width, of the statement and of the measurement that it was matched to
    exact: bool


@dataclass(frozen=True)
class Scale:
    """Where the metres come from. Stored lengths already include `factor`."""

    source: str = "none"  # "sensor", "model", "stated" or "none"
    error: float = 0.0  # relative half-width of the 90% interval
    input_source: str = "none"  # these two are the input's own, before any statement
    input_error: float = 0.0
    factor: float = 1.0
    statements: tuple[Statement, ...] = ()
    input_factor: float = 1.0  # the factor before any statement; not 1 for a place far larger or smaller than a room

    @property
    def depth_unit_m(self) -> float:
        return 0.001 * self.factor


@dataclass(frozen=True)
class North:
    direction: tuple[float, float]  # a unit vector on the floor
    fact: str  # what fixed it, in words
    error_deg: float
    group: int


@dataclass(frozen=True, eq=False)
class World:
    """What each group of frames has of its own."""

    group: int
    cloud: str | None = None
    ground: Ground | None = None
    scale: Scale = Scale()
    plan: Plan | None = None  # only group 0, the largest, has one


@dataclass(frozen=True, eq=False)
class SceneState:
    """`cloud`, `ground`, `scale` and `plan` are those of the group in `focus`, which is 0 in a stored scene."""

    frames: tuple[Frame, ...] = ()
    key_frames: tuple[int, ...] = ()  # few frames that cover the place, the most telling first
    cloud: str | None = None  # blob: records of `xyz` float32 and `rgb` uint8
    ground: Ground | None = None
    scale: Scale = Scale()
    north: North | None = None
    plan: Plan | None = None
    input_digest: str = ""  # of the files and options that the frames came from
    instances: tuple[Instance, ...] = ()
    dropped: tuple[Instance, ...] = ()  # kept so that a later search does not bring them back
    searched: dict[str, tuple[int, ...]] = field(default_factory=dict)  # detector class -> frames looked at
    searched_by: dict[str, str] = field(default_factory=dict)  # the same -> the detector; DETR if not given
    last_number: dict[str, int] = field(default_factory=dict)  # label -> highest number ever given
    glimpses: tuple[Glimpse, ...] = ()
    made_by: str = ""  # the back end, and its preset
    focus: int = 0
    other_worlds: tuple[World, ...] = ()

    def focused(self, group: int) -> "SceneState":
        """The same scene with another group in focus. Groups that are only stated share one blank world."""
        if group == self.focus or not (self.ground or self.other_worlds):
            return self
        worlds = {world.group: world for world in self.other_worlds}
        new = worlds.pop(group, World(group))
        others = (*worlds.values(), World(self.focus, self.cloud, self.ground, self.scale, self.plan))
        return replace(
            self, cloud=new.cloud, ground=new.ground, scale=new.scale, plan=new.plan, focus=group, other_worlds=others
        )

    def in_focus(self, group: int | None) -> bool:
        return group is not None and self.focused(group) is self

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
        kept = (replace(old, same_as=None) if old.same_as == name else old for old in self.instances)
        return replace(self, instances=tuple(instance for instance in kept if instance.name != name))

    def next_name(self, label: str) -> str:
        stem = label.replace(" ", "_")
        return f"{stem}_{self.last_number.get(stem, 0) + 1}"
