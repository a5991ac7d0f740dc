"""Levels one group's world: +z up, the floor at 0, the origin under the first camera, the axes along the walls."""

from dataclasses import replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.poses import about_up, levelled, levelling, rigid
from theodolite.perception.reconstruct.floor import find_floor
from theodolite.perception.reconstruct.surfels import Surfels
from theodolite.perception.reconstruct.up.combine import Up
from theodolite.scene.state import Ground

MOST_UNDER = 0.006


def level_world(surface: Surfels, poses: Array, up: Up, loose: Array | None) -> Ground:
    """`loose` samples depth that is not a sensor's. There a floor beyond a table may be too ragged to give surfels."""
    floor = find_floor(surface, up.direction, poses[:, :3, 3])
    if floor and loose is not None:
        eye_height = np.median(poses[:, :3, 3] @ up.direction) - floor.height
        if np.mean(loose @ up.direction < floor.height - 0.3 * eye_height) > MOST_UNDER:
            floor = None
    lowest = float((np.vstack([surface.points, poses[:, :3, 3]]) @ up.direction).min())
    rotation, normals = levelling(up.direction), surface.normals[:: max(1, len(surface.normals) // 4000)]
    rotation = about_up(-_wall_yaw(normals @ rotation.T, rotation @ poses[0, :3, :3])) @ rotation
    origin = np.append((rotation @ poses[0, :3, 3])[:2], floor.height if floor else lowest)
    ground = Ground(rigid(rotation, -origin), "unknown", up.tilt_deg)
    if not floor or up.tilt_deg >= 90:
        return ground
    x, y, _ = rotation @ surface.points[floor.members].mean(axis=0) - origin
    floor_m = 0.006 + 0.5 * float(np.percentile(surface.noise[floor.members], 25))
    return replace(ground, floor="seen", floor_m=floor_m, pivot=(x, y))


def _wall_yaw(normals: Array, first_camera: Array) -> float:
    """The turn that lines the walls up with the axes and has the first camera look most nearly along +y."""
    walls = normals[np.abs(normals[:, 2]) < 0.2]
    yaw = float(np.angle(((walls[:, 0] + 1j * walls[:, 1]) ** 4).sum()) / 4)
    right = levelled(first_camera)[:, 0]
    return yaw + np.pi / 2 * round((np.arctan2(right[1], right[0]) - yaw) / (np.pi / 2))
