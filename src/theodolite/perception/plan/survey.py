"""Makes a scene's floor plan."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.polygons import area
from theodolite.geometry.poses import UP, about_up, invert, levelled, rigid, transform
from theodolite.perception.plan import sides as siding
from theodolite.perception.plan.faces import Face, find_faces
from theodolite.perception.plan.footing import find_footing
from theodolite.perception.plan.grid import Grid
from theodolite.perception.plan.outline import find_outline
from theodolite.perception.plan.sweep import fan, within_walls
from theodolite.perception.plan.terrain import HEAD_M
from theodolite.perception.reconstruct.floor import levels
from theodolite.perception.reconstruct.surfels import Surfels, surfels
from theodolite.scene.frames import depth_frames, depth_map
from theodolite.scene.plan import Outline, Plan
from theodolite.scene.state import Ground
from theodolite.scene.store import Draft

CELL_M = 0.05
MOST_CELLS = 1e6
MOST_LEFT_OUT_M2 = 0.6  # of swept floor beyond the outline of a closed room
HIDDEN_NOTCH = 0.5  # the share of the floor that no ray passed over which may be no floor at all


def survey(scene: Draft) -> Plan | None:
    """None if the scene has no depth. Only a centre if up is unknown."""
    state = scene.state
    if not state.cloud or not state.ground or not len(cloud := scene.blobs.array(state.cloud)["xyz"]):
        return None
    low, high = np.percentile(cloud[:: 1 + len(cloud) // 20_000], [1, 99], axis=0)
    bare = Plan((low + high) / 2, 0.25 * float(np.linalg.norm(high - low)))
    if state.ground.tilt_deg >= 90:
        return bare
    # The work is done in axes that the first camera and the walls fix, so the world's own make no difference.
    maps = [depth_map(scene, number) for number in depth_frames(scene)]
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
    fans = [fan(view) for view in maps]
    reached = np.vstack([*fans, *(face.ends for face in faces)])
    grid = Grid.round(reached, max(CELL_M, math.sqrt(np.prod(np.ptp(reached, axis=0)) / MOST_CELLS)), 0.6)
    swept = grid.filled(within_walls(fans, faces))
    core = grid.grown(swept, -0.1)
    if not len(samples := grid.centres(core[::2, ::2]) * 2 - grid.origin):
        return None
    # The walls of a room that was only glimpsed through a door have no swept floor before them.
    faces = [face for face in faces if swept[grid.index(np.linspace(*face.ends, 20) + 0.3 * face.normal)].mean() > 0.3]
    corners = find_outline(faces, samples, 4 * grid.cell**2)
    sides, inside = siding.sides_of(corners, faces), grid.filled([corners])
    closed = siding.close_room(sides) and grid.area(core > inside) < MOST_LEFT_OUT_M2

    whole, extent = area(corners), np.ptp(corners, axis=0)
    if closed:
        unswept = grid.area(grid.grown(inside, -0.1) > grid.grown(swept, 0.1))
        size, doubt = whole, math.hypot(siding.area_doubt(sides), HIDDEN_NOTCH * unswept)
        doubts = [siding.extent_doubt(sides, axis) for axis in (0, 1)]
    else:
        size = min(whole, grid.area(grid.grown(swept, -grid.cell) & inside))
        doubt, doubts = whole, list(extent)
    covered = grid.grown(grid.marked(cloud[cloud[:, 2] < HEAD_M, :2]), 0.1, -0.1)
    order = np.argsort(-extent)
    outline = Outline(
        corners,
        closed,
        doubt,
        tuple(float(extent[axis]) for axis in order),
        tuple(float(doubts[axis]) for axis in order),
        grid.area(covered & inside) / grid.area(inside),
        siding.walled_share(sides),
    )
    ceiling = _ceiling(surface, inside[grid.index(surface.points)] > 0, ground)
    # Clockwise, from the one that the first camera looks at most nearly.
    walls, ahead = siding.walls_of(sides, ceiling)[::-1], levelled(maps[0].world_from_camera[:3, :3])[:, 2]
    first = min(range(len(walls)), key=lambda i: walls[i].box.axes[:, 1] @ ahead, default=0)
    height = ceiling[0] if ceiling else float(np.percentile(cloud[:, 2], 99))
    return Plan(
        np.append(grid.centres(inside).mean(axis=0), height / 2),
        0.03 + math.hypot(*doubts) / 2 if closed else 0.25 * math.hypot(*extent),
        size,
        (*walls[first:], *walls[:first]),
        outline,
        *(ceiling or (None, 0.0)),
        find_footing(cloud, maps, grid, grid.filled([points[1:] for points in fans]), sides, scene.blobs),
    )


def _ceiling(surface: Surfels, inside: Array, ground: Ground) -> tuple[float, float] | None:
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
