"""What goes on one map."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from theodolite.errors import EvidenceError
from theodolite.geometry import Array
from theodolite.scene.frames import placed_frames
from theodolite.scene.state import Instance, SceneState
from theodolite.toolkit import measuring, places
from theodolite.toolkit.pictures.things import camera_heights, cloud_of, things_in
from theodolite.toolkit.session import Session

LOWEST_CUT_M = 1.4
CALLS_SEARCHED = 1000  # for a route
_NOWHERE = np.zeros((0, 2))


@dataclass(frozen=True, eq=False)
class Contents:
    group: int
    things: list[Instance]  # stated ones first, then by size
    walls: list[Instance]
    cameras: list[Instance]  # the map's own first
    cloud: Array  # (3, n)
    colours: Array
    floor: Array  # the room's corners; none unless walls close it
    north: Array | None
    route_id: str | None
    route: Array


def contents(session: Session, frame: int | None, erased: list[Instance]) -> Contents:
    """All that is tied to the frame, less what is erased. What moves is there only if the frame shows it."""
    cameras = _cameras(session, frame)
    group, gone = cameras[0].group if cameras else 0, {thing.name for thing in erased}
    session.scene.focus_on(group)
    measuring.require_up(state := session.scene.state)
    things, outline = things_in(state, group, erased), state.plan.outline if state.plan else None
    things = [thing.at(frame or 0) for thing in things if not thing.stays or frame in thing.frames]
    return Contents(
        group,
        sorted(things, key=lambda thing: (thing.source != "stated", -float(np.linalg.norm(thing.box.size)))),
        [wall for wall in places.walls(session) if wall.group == group and wall.name not in gone],
        [camera for camera in cameras if camera.name not in gone],
        *_under_ceiling(state, *cloud_of(session.scene, group, erased)),
        outline.corners if outline and outline.closed and not group else _NOWHERE,
        np.array(state.north.direction) if state.north and state.north.group == group else None,
        *_route(session, group),
    )


def _cameras(session: Session, frame: int | None) -> list[Instance]:
    frames, placed = session.scene.state.frames, placed_frames(session.scene)
    if frame is None and not placed:
        if frames:
            hint = "theo place-camera 1 --from 0 --turn DEG" if len(frames) > 1 else "theo frames"
            raise EvidenceError("no_map", "No frame has a place, so there is no map to draw.", hint)
        return []
    first = min(placed, key=lambda number: frames[number].group or 0) if frame is None else frame
    own = places.camera(session, first)
    return [own, *(places.camera(session, n) for n in placed if frames[n].group == own.group and n != first)]


def _under_ceiling(state: SceneState, points: Array, colours: Array) -> tuple[Array, Array]:
    """Cuts at the cameras' height: what lies above them was seen from below, and has no top to show."""
    if not points.size:
        return points, colours
    cut = float(np.percentile(camera_heights(state), 75))
    kept = points[2] <= (max(cut, LOWEST_CUT_M) if measuring.has_floor(state) else cut + 0.5)
    return points.compress(kept, axis=1), colours.compress(kept, axis=0)


def _route(session: Session, group: int) -> tuple[str | None, Array]:
    """The newest route's reading and corners, unless the world's coordinates have changed since."""
    for entry in islice(session.scene.journal.newest_first(), CALLS_SEARCHED):
        about = entry.get("reading", {}).get("about", {})
        if about.get("path") and entry["reading"].get("command") == "route":
            if about.get("world") == places.world_stamp(session) and about.get("group", 0) == group:
                return entry["id"], np.array(about["path"], float)[:, :2]
            break
    return None, _NOWHERE
