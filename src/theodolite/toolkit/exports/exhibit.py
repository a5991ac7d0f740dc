"""One group of frames in 3D, as the viewer shows it and an export holds it. Two groups share no world."""

import math
from dataclasses import dataclass

import numpy as np

from theodolite.errors import EvidenceError
from theodolite.geometry import Array
from theodolite.scene.frames import placed_frames
from theodolite.scene.state import Instance, SceneState
from theodolite.toolkit import places
from theodolite.toolkit.pictures.canvas import GREY, Colour
from theodolite.toolkit.pictures.things import cloud_of, colours_of, things_in
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import counted, frame_ranges, listed

_PYRAMID = np.array([(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (2, 3), (3, 4), (4, 1)])
_USUAL_VIEW = (0.6, 0.45)  # half the width and height at depth 1, where a camera's own are not known


@dataclass(frozen=True, eq=False)
class Exhibit:
    state: SceneState
    group: int
    things: list[Instance]
    walls: list[Instance]
    cameras: list[Instance]
    points: Array  # (n, 3)
    colours: Array
    hues: dict[str, Colour]  # by name, as on the map
    bounds: Array  # the low and the high corner of all but stray points

    @property
    def span(self) -> float:
        return math.dist(*self.bounds) or 1.0

    @property
    def metric(self) -> bool:
        return self.state.scale.source != "none"

    @property
    def named(self) -> list[Instance]:
        return [*self.things, *self.walls, *self.cameras]

    def lines(self, thing: Instance) -> Array:
        """Both ends of each line that draws it: (n, 2, 3)."""
        size = self.span / 70
        if thing.outline is not None:
            corners = np.pad(thing.outline[:, :2], ((0, 0), (0, 1)))
            return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
        if thing.box.size.any():
            return thing.box.edges()
        if thing.axes is None:
            return thing.box.centre + size / 2 * np.stack([-np.eye(3), np.eye(3)], axis=1)
        lens = self.state.frames[thing.frames[0]].camera if thing.source == "camera" else None
        x, y = (lens.width / lens.fx / 2, lens.height / lens.fy / 2) if lens else _USUAL_VIEW
        corners = np.array([(0, 0, 0), (-x, -y, 1), (x, -y, 1), (x, y, 1), (-x, y, 1)])
        return (thing.box.centre + size * corners @ thing.axes.T)[_PYRAMID]

    def in_words(self, cloud: bool = True) -> str:
        counts = len(self.points) * cloud, len(self.things), len(self.walls), len(self.cameras)
        parts = zip(counts, ("point", "instance", "wall", "camera"), strict=True)
        return listed(counted(count, noun) for count, noun in parts if count)

    def left_out(self) -> list[str]:
        """A sentence, if there are frames of other groups."""
        apart = [number for number, frame in enumerate(self.state.frames) if frame.group != self.group]
        placed = [number for number in apart if self.state.frames[number].group is not None]
        other = f" For another group, add --frame {placed[0]}." if placed else ""
        return [f"Left out, because nothing ties them to these cameras: {frame_ranges(apart)}.{other}"] if apart else []


def exhibit(session: Session, frame: int | None) -> Exhibit:
    """All that is tied to the frame, or else the largest group. That group comes into focus."""
    cameras = [places.camera(session, number) for number in placed_frames(session.scene)]
    group = min((one.group for one in cameras), default=0) if frame is None else places.camera(session, frame).group
    session.scene.focus_on(group)
    state = session.scene.state
    things, cameras = things_in(state, group), [camera for camera in cameras if camera.group == group]
    walls = [wall for wall in places.walls(session) if wall.group == group]
    if not things and not cameras:
        hint = "theo frames" if state.frames else "theo undo, or theo import FILE.json"
        raise EvidenceError("empty_scene", "Nothing in the scene has a place in 3D.", hint)
    cloud, colours = cloud_of(session.scene, group)
    bulk = np.percentile(cloud[:, ::20], [0.5, 99.5], axis=1) if cloud.size else cloud.T
    extent = np.vstack([bulk, *(thing.box.corners() for thing in (*things, *walls, *cameras))])
    hues = colours_of(state, walls) | {camera.name: GREY for camera in cameras}
    bounds = np.array([extent.min(axis=0), extent.max(axis=0)])
    return Exhibit(state, group, things, walls, cameras, cloud.T, colours, hues, bounds)
