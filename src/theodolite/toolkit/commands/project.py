"""`project`: where things fall in a frame."""

from collections import Counter

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.scene.frames import depth_map, frame_at
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring, names, places
from theodolite.toolkit.reading import Reading, Row
from theodolite.toolkit.session import Session

LEAST_SHARE_SEEN = 0.1


def project(session: Session, of: list[str], view: int) -> Reading:
    seen, targets = depth_map(session.scene, view), [names.one(session, text) for text in of]
    rows = [_row(session, target, view, seen) for target in targets]
    conclusion = " ".join(_in_words(session, row, view) for row in rows)
    return Reading(conclusion, rows, f"the pixels of frame f{view}")


def _row(session: Session, target: Instance, view: int, seen: DepthMap) -> Row:
    frame, camera = frame_at(session.scene, view), places.camera(session, view)
    assert frame.camera and camera.axes is not None
    measuring.require_together([camera, target])
    size, points = np.array([frame.width, frame.height]), _surface(session, target, seen)
    depth = measuring.offset(session.scene.state, camera, target, camera.axes[:, 2], level=False)
    pixel = frame.camera.project((target.box.centre - seen.position) @ camera.axes)
    sight = seen.sight(points)
    box = None
    if sight.inside.any():
        pixels = frame.camera.project((points[sight.inside] - seen.position) @ camera.axes)
        box = np.clip([pixels.min(axis=0), pixels.max(axis=0)], 0, size)
    # A point behind the object's own front is not hidden by something else.
    blockers = seen.lift(sight.rows[sight.hidden], sight.columns[sight.hidden])
    blockers = blockers[target.box.distance(blockers) > 0.05]
    visible = bool(sight.inside.sum() - len(blockers) >= max(1, LEAST_SHARE_SEEN * sight.inside.sum()))
    placed = pixel[0] > -1e5
    return session.ruler.row(
        target.name,
        pixel=pixel.round(1) if placed else None,
        pixel_percent=(100 * pixel / size).round(1) if placed else None,
        box=None if box is None else box.ravel().round(1),
        box_percent=None if box is None else (100 * box / size).ravel().round(1),
        depth_m=depth,
        visible=visible,
        hidden_by=_blocker(session, target, blockers) if len(blockers) > 0.25 * sight.inside.sum() else None,
    )


def _surface(session: Session, target: Instance, seen: DepthMap) -> Array:
    """A solid box is taken by its edges and by where the view's rays meet it, since it may fill the picture."""
    if target.points:
        return session.scene.blobs.array(target.points)
    ends, shares = target.box.edges(), np.linspace(0, 1, 40)[:, None, None]
    edges = (ends[:, 0] * shares + ends[:, 1] * (1 - shares)).reshape(-1, 3)
    pixels = np.meshgrid(np.linspace(0, seen.camera.width - 1, 32), np.linspace(0, seen.camera.height - 1, 32))
    rays = seen.camera.rays(np.stack(pixels, axis=-1).reshape(-1, 2)) @ seen.world_from_camera[:3, :3].T
    reach = target.box.entry(seen.position, rays)
    return np.vstack([edges, seen.position + rays[reach < np.inf] * reach[reach < np.inf, None]])


def _blocker(session: Session, target: Instance, points: Array) -> str:
    """The instance that holds most of the points, if any holds a fair share."""
    few = points[:: max(1, len(points) // 50)]
    others = [other for other in session.scene.state.instances if other.name != target.name and other.outline is None]
    reach = np.linalg.norm(np.reshape([other.box.size for other in others], (-1, 3)), axis=1) / 2 + 0.05
    centres = np.reshape([other.box.centre for other in others], (-1, 1, 3))
    near = np.flatnonzero(np.linalg.norm(centres - few, axis=2).min(axis=1) < reach)
    held = Counter({others[i].name: int((others[i].box.distance(few) < 0.03).sum()) for i in near})
    return next((name for name, count in held.most_common(1) if count >= len(few) / 4), "something unnamed")


def _in_words(session: Session, row: Row, view: int) -> str:
    def percent(values: Array) -> str:
        return ",".join(f"{value:g}%" for value in values)

    centre = (
        f"{percent(row['pixel_percent'])} at a depth of {session.ruler.say(row['depth_m'])}"
        if row["pixel"] is not None
        else ""
    )
    if row["box"] is None:
        where = "behind the camera" if row["depth_m"] < -measuring.SAME_SPOT_M else "at or beside the camera"
        where = f"its centre would be at {centre}" if centre else where
        return f"{row['of']} is outside frame f{view} ({where})."
    state = "is visible" if row["visible"] else "is hidden"
    if row["hidden_by"]:
        state += f", partly behind {row['hidden_by']}," if row["visible"] else f" by {row['hidden_by']}"
    extent = f" within {percent(row['box_percent'])}" * bool(np.ptp(np.reshape(row["box"], (2, 2)), axis=0).any())
    return f"{row['of']} {state} in frame f{view}{extent}{f'; its centre is at {centre}' * bool(centre)}."
