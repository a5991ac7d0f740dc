"""Things that have a place without being in the registry: cameras, pixels, map points, walls and the room's centre."""

import math
from dataclasses import replace
from zlib import crc32

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.geometry import Array
from theodolite.geometry.boxes import Box, upright_box
from theodolite.geometry.poses import looking, transform
from theodolite.scene.doubt import STATED, Doubt
from theodolite.scene.frames import DEPTH_HINT, camera_pose, depth_map, frame_at
from theodolite.scene.state import Frame, Instance
from theodolite.toolkit.grammar import Spot
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import frame_ranges

BEST_CAMERA = Doubt(position_m=0.015, facing_deg=1.0)


def camera(session: Session, number: int) -> Instance:
    pose, frame = camera_pose(session.scene, number), frame_at(session.scene, number)
    trust, box, group = STATED if frame.stated else frame.trust, Box.at(pose[:3, 3]), frame.group or 0
    doubt = Doubt(max(BEST_CAMERA.position_m, trust.shift_m), facing_deg=max(BEST_CAMERA.facing_deg, trust.turn_deg))
    return Instance(
        f"camera:f{number}", "camera", "camera", box, pose[:3, :3], frames=(number,), doubt=doubt, group=group
    )


def pixels_in(frame: Frame, spot: Spot) -> Array:
    """A point, or a box's top left and bottom right corners, in the frame's pixels. A box may overhang."""
    size = np.array([frame.width, frame.height])
    corners = np.reshape(spot.pixels(frame.width, frame.height), (-1, 2))
    corners = np.sort(corners, axis=0)
    slack = 0.1 * size if len(corners) == 2 else 0
    example = "10%,20%,45%,80%" if len(corners) == 2 else "40%,60%"
    hint = f"Give pixels or shares of the picture, as in f{spot.frame}:{example}."
    if (corners < -slack).any() or (corners > size + slack).any():
        message = f"{spot} lies outside frame f{spot.frame}, which is {frame.width} by {frame.height} pixels."
        raise InputError("outside_frame", message, hint)
    if not any(spot.shares) and 0 < corners.max() <= 1 and (corners % 1).any():
        raise InputError("outside_frame", f"{spot} looks like fractions of the picture, but is read as pixels.", hint)
    corners = np.clip(corners, 0, size - 1)
    if len(corners) == 2 and (corners[1] - corners[0] < 2).any():
        raise InputError("empty_box", f"The box {spot} is less than 2 pixels wide or high.", hint)
    return corners


def under(session: Session, spot: Spot) -> Instance:
    """The point under a pixel, or the object in a box."""
    if len(spot.values) == 4:
        from theodolite.toolkit.pointing import pointed_at

        return pointed_at(session, str(spot), spot, []).at(spot.frame)
    frame, view = frame_at(session.scene, spot.frame), depth_map(session.scene, spot.frame)
    session.scene.focus_on(frame.group or 0)
    pixel = (pixels_in(frame, spot)[0] + 0.5) * (
        view.camera.width / frame.width,
        view.camera.height / frame.height,
    ) - 0.5
    reach = max(2, round(0.008 * max(view.depth.shape)))
    left, top = np.maximum(np.rint(pixel).astype(int) - reach, 0)
    window = view.depth[top : top + 2 * reach + 1, left : left + 2 * reach + 1]
    rows, columns = np.nonzero(window)
    if not len(rows):
        message = f"There is no depth at {spot}: the surface is too {no_depth_cause(frame)}."
        raise EvidenceError("no_depth", message, _nearest_depth_hint(view.depth, pixel, spot.frame))
    depths = window[rows, columns][np.argsort(np.hypot(rows + top - pixel[1], columns + left - pixel[0]))]
    closest = np.sort(depths[:5])[len(depths[:5]) // 2]
    own = np.abs(depths - closest) <= view.same_surface(closest)
    depth = float(np.median(depths[own][:21]))
    along = 1.65 * view.noise(depth)
    if own.mean() < 0.8:
        other = float(np.median(depths[~own]))
        along, say = max(along, abs(other - depth)), session.ruler.say
        session.warnings.append(
            f"{spot} is on an edge between surfaces {say(depth)} and {say(other)} deep, and the first was taken. "
            "Point further inside the one you mean."
        )
    across = 1.5 * depth / view.camera.fx
    point = transform(view.world_from_camera, view.camera.rays(pixel) * depth)
    box = Box(point, np.zeros(3), view.world_from_camera[:3, :3])
    position = math.hypot(0.012 + 0.005 * depth, frame.trust.misplacement_m(depth))
    # A point's centre is as doubtful as the root mean square of two opposite faces.
    doubt = Doubt(position, tuple(2**0.5 * np.repeat([across, across, along], 2)))
    return Instance(str(spot), "point", "pixel", box, frames=(spot.frame,), doubt=doubt, group=frame.group or 0)


def _nearest_depth_hint(depth: Array, pixel: Array, number: int) -> str:
    known = np.argwhere(depth > 0)[:, ::-1]
    x, y = 100 * (known[np.argmin(((known - pixel) ** 2).sum(axis=1))] + 0.5) / depth.shape[::-1]
    return (
        f"{len(known) / depth.size:.0%} of this frame has depth, and the nearest is at f{number}:{x:.1f}%,{y:.1f}%. "
        "Use that only if it is on the same thing; else try another frame, or judge by eye."
    )


def no_depth_cause(frame: Frame) -> str:
    return "bare, shiny, thin or far" if frame.trust.roughness else "dark, shiny, small, near or far"


def view_of(session: Session, instance: Instance, number: int) -> Instance:
    """The part of an object that one frame shows. Of a moving object, the whole as it stood then."""
    part = replace(instance.at(number), name=f"f{number}:{instance.name}", frames=(number,))
    if instance.points is None or instance.stays:
        return part
    points = session.scene.blobs.array(instance.points)
    seen = points[depth_map(session.scene, number).sight(points).visible]
    if len(seen) < 3:
        return part
    doubt = Doubt(instance.doubt.position_m, (min(instance.doubt.faces_m),) * 6)
    return replace(part, box=upright_box(seen, 0), points=session.scene.blobs.add_array(seen), doubt=doubt)


def at_moment(session: Session, instance: Instance) -> Instance:
    """A moving object as it was in the frame that the call is made from, or else as last seen. The reply says which."""
    if not instance.stays or ":" in instance.name:
        return instance
    moment = instance.frames[-1] if session.moment is None else session.moment
    stay = instance.stay_at(moment)
    other = next((other.frames[0] for other in instance.stays if other is not stay), None)
    told = f"{instance.name} moved, and is taken as it was in {frame_ranges(stay.frames)}"
    session.moments[instance.name] = told + ("." if other is None else f"; f{other}:{instance.name} is another moment.")
    return instance.at(moment)


def map_point(session: Session, spot: Spot) -> Instance:
    """The point of the floor under a pixel of the newest map that `bev` drew for that frame."""
    drawn = (entry.get("reading", {}).get("about", {}).get("map") for entry in session.scene.journal.newest_first())
    found = next((about for about in drawn if about and about["frame"] == spot.frame), None)
    session.scene.focus_on(found["group"] if found else 0)
    (world, _, factor), (now, _, factor_now) = (
        stamp.partition("*") for stamp in (found["world"] if found else "", world_stamp(session))
    )
    if not found or world != now:
        message = f"No map of the scene as it is now has been drawn for frame f{spot.frame}."
        raise InputError("no_map", message, f"theo bev --frame {spot.frame}")
    x, y = spot.pixels(*found["size"])
    if not (0 <= x <= found["size"][0] and 0 <= y <= found["size"][1]):
        message = f"{spot} lies outside the map, which is {found['size'][0]} by {found['size'][1]} pixels."
        raise InputError("outside_frame", message, f"Give shares of the map, as in f{spot.frame}:40%,60%.")
    floor_from_pixel = np.array(found["floor_from_pixel"]) * float(factor_now) / float(factor)
    doubt = Doubt(position_m=0.01 * max(found["size"]) * float(np.linalg.norm(floor_from_pixel[:, 0])))
    box = Box.at(np.append(floor_from_pixel @ [x, y, 1], 0))
    return Instance(f"bev:{spot}", "point", "map", box, doubt=doubt, group=found["group"])


def world_stamp(session: Session) -> str:
    """Changes whenever the world's coordinates do, so that a position in an old reading can be known to be stale.

    The scale's factor follows a "*": if only that differs, the position can be scaled to match.
    """
    state, factor = session.scene.state, session.scene.state.scale.factor
    moved = ((state.ground.world_from_capture[:3] / factor).round(6) + 0.0).tobytes() if state.ground else b""
    moved += repr([frame.group for frame in state.frames if frame.stated or frame.first_group is not None]).encode()
    return f"{state.input_digest[:8]}{crc32(moved):08x}*{float(factor)!r}"


def room_centre(session: Session) -> Instance:
    if not (plan := session.scene.state.focused(0).plan):
        raise EvidenceError("no_room", "The scene has no depth or boxes to find a centre of.", DEPTH_HINT)
    return Instance("scene", "scene", "room", Box.at(plan.centre), doubt=Doubt(position_m=plan.centre_doubt_m))


def walls(session: Session) -> list[Instance]:
    """Each faces into the room."""
    plan = session.scene.state.focused(0).plan
    return [
        Instance(
            f"wall_{n}",
            "wall",
            "room",
            wall.box,
            looking(wall.box.centre, wall.box.axes[:, 1])[:3, :3],
            doubt=wall.doubt,
        )
        for n, wall in enumerate(plan.walls if plan else (), 1)
    ]
