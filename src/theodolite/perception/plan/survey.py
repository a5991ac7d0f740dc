"""Makes a scene's floor plan."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import UP, about_up, invert, levelled, rigid, transform
from theodolite.perception.plan.extent import find_extent
from theodolite.perception.plan.faces import Face, find_faces
from theodolite.perception.plan.footing import find_footing
from theodolite.perception.plan.grid import Grid
from theodolite.perception.plan.sweep import fan
from theodolite.perception.plan.terrain import HEAD_M
from theodolite.perception.plan.walls import Ceiling, find_walls
from theodolite.perception.reconstruct.floor import levels
from theodolite.perception.reconstruct.surfels import Surfels, surfels
from theodolite.perception.threads import in_threads
from theodolite.scene.frames import depth_frames, still_map
from theodolite.scene.plan import Plan
from theodolite.scene.state import Ground
from theodolite.scene.store import Draft

CELL_M = 0.05
MOST_CELLS = 1e6


def survey(scene: Draft) -> Plan | None:
    """None unless the group in focus is the largest and has depth. Only a centre if up is unknown."""
    state = scene.state
    if state.focus or not state.cloud or not state.ground or not len(cloud := scene.blobs.array(state.cloud)["xyz"]):
        return None
    low, high = np.percentile(cloud[:: 1 + len(cloud) // 20_000], [1, 99], axis=0)
    bare = Plan((low + high) / 2, 0.25 * float(np.linalg.norm(high - low)))
    if state.ground.tilt_deg >= 90:
        return bare
    # The work is done in axes that the first camera and the walls fix, so the world's own make no difference.
    maps = in_threads(partial(still_map, scene), depth_frames(scene, 0))
    right = levelled(maps[0].world_from_camera[:3, :3])[:, 0]
    own_from_world = invert(rigid(about_up(math.atan2(right[1], right[0])), maps[0].position * [1, 1, 0]))
    maps = _moved(maps, own_from_world)
    surface = surfels(maps)
    faces, yaw = find_faces(surface, maps)
    turn = rigid(about_up(-yaw), np.zeros(3))
    maps, faces, own_from_world = _moved(maps, turn), [face.turned(turn) for face in faces], turn @ own_from_world
    surface = surface._replace(points=transform(turn, surface.points))
    x, y, _ = transform(own_from_world, np.array([*state.ground.pivot, 0]))
    plan = _plan(scene, maps, transform(own_from_world, cloud), surface, faces, replace(state.ground, pivot=(x, y)))
    return plan.moved(invert(own_from_world)) if plan else bare


def _moved(maps: Sequence[DepthMap], new_from_old: Array) -> list[DepthMap]:
    return [replace(view, world_from_camera=new_from_old @ view.world_from_camera) for view in maps]


def _plan(
    scene: Draft, maps: list[DepthMap], cloud: Array, surface: Surfels, faces: list[Face], ground: Ground
) -> Plan | None:
    fans = in_threads(fan, maps)
    reached = np.vstack([*fans, *(face.ends for face in faces)])
    grid = Grid.round(reached, max(CELL_M, math.sqrt(np.prod(np.ptp(reached, axis=0)) / MOST_CELLS)), 0.6)
    swept = grid.filled([points[1:] for points in fans])
    if not (found := find_extent(fans, swept, faces, grid, cloud)):
        return None
    outline, size, sides, inside = found
    ceiling = _ceiling(surface, inside[grid.index(surface.points)] > 0, ground)
    ahead = levelled(maps[0].world_from_camera[:3, :3])[:, 2]
    height = ceiling[0] if ceiling else float(np.percentile(cloud[:, 2], 99))
    return Plan(
        np.append(grid.centres(inside).mean(axis=0), height / 2),
        0.03 + math.hypot(*outline.sides_doubt_m) / (2 if outline.closed else 3),
        size,
        tuple(find_walls(outline, sides, faces, ceiling, ahead)),
        outline,
        ceiling[0] if ceiling else None,
        ceiling[1] if ceiling else 0.0,
        find_footing(cloud, maps, grid, swept, sides, scene.blobs),
    )


def _ceiling(surface: Surfels, inside: Array, ground: Ground) -> Ceiling:
    """The height and doubt of the room's largest level surface that faces down, if next to nothing was seen above."""
    overhead = Surfels(*(part[inside & (surface.points[:, 2] > HEAD_M + 0.1)] for part in surface))
    level = max(levels(overhead, -UP), key=lambda level: level.area_m2, default=None)
    if ground.floor == "unknown" or not level or level.area_m2 < 0.3:
        return None
    if (overhead.points[:, 2] > 0.25 - level.height).sum() > 0.5 * len(level.members):
        return None
    points, noise = overhead.points[level.members], float(np.median(overhead.noise[level.members]))
    lever = math.dist(points[:, :2].mean(axis=0), ground.pivot) * math.sin(math.radians(ground.tilt_deg))
    return -level.height, math.hypot(ground.floor_m, lever, 0.3 * noise, 0.5 * float(points[:, 2].std()))
