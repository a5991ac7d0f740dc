"""Which way is up, from the shape of the room and the way that the camera was held.

Rooms are made of level and upright surfaces, so up is one of a few axes. No one cue picks it: the largest plane
may be a wall, and the picture may be on its side. Each axis gets a score from all the cues, in nats.
"""

from dataclasses import dataclass, replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import about_up, angle_between_deg, levelled, levelling, rigid, unit
from theodolite.perception.reconstruct.floor import find_floor, levels, refine_up
from theodolite.perception.reconstruct.surfels import Surfels
from theodolite.scene.state import Ground

# How often a capture is stored upright, on either side, or upside down.
STORED_TURNS = {0.0: 0.85, 90.0: 0.06, -90.0: 0.06, 180.0: 0.03}
CLEAR_LEAD = 1.0


@dataclass(frozen=True)
class Levelled:
    ground: Ground
    doubt: str  # why the floor is unknown, if it is


def level_world(surface: Surfels, poses: Array, up_hint: Array | None) -> Levelled:
    """Puts +z up, the floor at 0, the origin under the first camera, and the axes along the walls."""
    few = Surfels(*(part[:: max(1, len(part) // 4000)] for part in surface))
    axes = _candidates(few.normals, [unit(-poses[:, :3, 1].mean(axis=0))] if up_hint is None else [up_hint])
    scores = np.array([_score(surface, few, poses, up, up_hint) for up in axes])
    best = axes[int(np.argmax(scores))]
    rivals = [score for up, score in zip(axes, scores, strict=True) if angle_between_deg(up, best) > 30]
    up, tilt_deg = refine_up(surface, best)

    floor = find_floor(surface, up, poses[:, :3, 3])
    doubt = "" if floor else "No level surface is plainly the floor."
    if scores.max() - max(rivals, default=-np.inf) < CLEAR_LEAD:
        doubt, tilt_deg = "The frames do not show which way is up.", 90.0
    lowest = float((np.vstack([surface.points, poses[:, :3, 3]]) @ up).min())
    rotation = levelling(up)
    rotation = about_up(-_wall_yaw(few.normals @ rotation.T, rotation @ poses[0, :3, :3])) @ rotation
    origin = np.append((rotation @ poses[0, :3, 3])[:2], floor.height if floor else lowest)
    ground = Ground(rigid(rotation, -origin), "unknown", tilt_deg)
    if floor and not doubt:
        x, y, _ = rotation @ surface.points[floor.members].mean(axis=0) - origin
        floor_m = 0.006 + 0.5 * float(np.percentile(surface.noise[floor.members], 25))
        ground = replace(ground, floor="seen", floor_m=floor_m, pivot=(x, y))
    return Levelled(ground, doubt)


def _candidates(normals: Array, fallback: list[Array]) -> list[Array]:
    """Both senses of the commonest normals, and of the lines where pairs of them meet (for a floor never seen)."""
    modes: list[Array] = []
    left = normals
    while len(modes) < 5 and len(left) > 20:
        seeds = left[:: max(1, len(left) // 200)]
        mode = seeds[np.argmax((np.abs(seeds @ left.T) > 0.985).sum(axis=1))]
        for _ in range(4):
            along = left @ mode
            mode = unit((np.sign(along) * (np.abs(along) > 0.975)) @ left)
        if (np.abs(left @ mode) > 0.975).sum() < 0.02 * len(normals):
            break
        modes.append(mode)
        left = left[np.abs(left @ mode) < 0.9]
    meets = [unit(np.cross(a, b)) for i, a in enumerate(modes[:3]) for b in modes[:i]]
    if len(modes) == 1:  # one bare wall: up lies in it
        meets = [unit(fallback[0] - modes[0] * (modes[0] @ fallback[0]))]
    axes: list[Array] = []
    for axis in modes + meets:
        if axis.any() and all(abs(axis @ other) < 0.95 for other in axes):
            axes += [axis, -axis]
    return axes or fallback


def _score(surface: Surfels, few: Surfels, poses: Array, up: Array, up_hint: Array | None) -> float:
    along = np.abs(few.normals @ up)
    square = float(((along > 0.975) | (along < 0.17)).sum() / max(len(along), 1))
    camera_heights = poses[:, :3, 3] @ up
    score = 12 * square + _holding(poses, up) - min(3.0, 0.5 * (camera_heights.std() / 0.25) ** 2)
    if len(along):
        low, high = np.percentile(few.points @ up, [1, 99])
        score -= min(3.0, 2 * max(0.0, high - low - 3.0))  # rooms are wider than they are high
    if floor := find_floor(surface, up, poses[:, :3, 3]):
        score += 1.5 if 0.9 < np.median(camera_heights) - floor.height < 1.9 else 0.5
    score += 0.5 * bool(levels(surface, up))
    if up_hint is not None:
        score -= min(8.0, 0.5 * (angle_between_deg(up, up_hint) / 12) ** 2)
    return score


def _holding(poses: Array, up: Array) -> float:
    """How likely the cameras' tilt and roll are: people look ahead or down, and roll little."""
    x, y, z = (up @ poses[:, :3, :3]).T
    pitch, roll = np.degrees(np.arcsin(np.clip(z, -1, 1))), np.degrees(np.arctan2(x, -y))
    tilt = -0.5 * ((pitch + 20) / np.where(pitch > -20, 18, 28)) ** 2
    spread = 10 / np.maximum(np.cos(np.radians(pitch)), 0.1)
    likelihoods = []
    for turn, prior in STORED_TURNS.items():
        off = (roll - turn + 180) % 360 - 180
        steady = 360 / (spread * 2.5) * np.exp(-0.5 * (off / spread) ** 2)
        loose = 360 / (45 * 2.5) * np.exp(-0.5 * (off / 45) ** 2)
        # The frames of one capture are not independent: they count for about two.
        likelihoods.append(np.log(prior) + 2 * np.mean(tilt + np.log(0.75 * steady + 0.22 * loose + 0.03)))
    return float(np.logaddexp.reduce(likelihoods))


def _wall_yaw(normals: Array, first_camera: Array) -> float:
    """The turn that lines the walls up with the axes and has the first camera look most nearly along +y."""
    walls = normals[np.abs(normals[:, 2]) < 0.2]
    yaw = float(np.angle(((walls[:, 0] + 1j * walls[:, 1]) ** 4).sum()) / 4)
    right = levelled(first_camera)[:, 0]
    return yaw + np.pi / 2 * round((np.arctan2(right[1], right[0]) - yaw) / (np.pi / 2))
