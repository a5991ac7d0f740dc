"""Camera paths, and what they show."""

import numpy as np

from theodolite.geometry import Array
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import invert, looking, transform
from theodolite.synthetic.model import Thing
from theodolite.synthetic.parts import Triple, placement
from theodolite.synthetic.raycast import cast


def scan_camera(width: int) -> Camera:
    """A 4:3 camera that sees 62 degrees across."""
    height, focal = round(width * 3 / 4), width / 2 / float(np.tan(np.radians(31)))
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


def held(at: Triple, heading_deg: float, down_deg: float, roll_deg: float) -> Array:
    """The pose of a camera that heads anticlockwise from +x, dips below the horizon and rolls about its axis."""
    heading, down = np.radians([heading_deg, down_deg])
    forward = np.array([np.cos(heading), np.sin(heading), -np.tan(down)])
    return looking(np.array(at), forward) @ placement((0, 0, 0), roll_deg)


def orbit(size: tuple[float, float], frames: int, rng: np.random.Generator) -> list[Array]:
    """A walk round the room that looks across its middle. Fewer than 12 frames cover only a part of the circle."""
    middle = np.array(size) / 2
    radii = middle - rng.uniform(0.5, 0.8, 2)
    angles = rng.uniform(0, 360) + rng.choice([-1, 1]) * np.arange(frames) * min(360 / frames, 30)
    phases = rng.uniform(0, 2 * np.pi, 3)
    poses = []
    for angle in np.radians(angles):
        bob, sway, tilt = np.sin(np.array([2, 2, 3]) * angle + phases)
        x, y = middle + radii * np.array([np.cos(angle), np.sin(angle)]) + rng.uniform(-0.04, 0.04, 2)
        z = 1.47 + 0.17 * bob + rng.uniform(-0.04, 0.04)
        heading = np.degrees(np.arctan2(middle[1] - y, middle[0] - x)) + 8 * sway + rng.uniform(-2, 2)
        poses.append(held((x, y, z), heading, 17 + 3 * bob + rng.uniform(-2, 2), 3 * tilt + rng.uniform(-1, 1)))
    return poses


def sightings(things: list[Thing], cameras: list[Array]) -> Array:
    """For each thing, the number of cameras that have at least half of its parts' centres in plain view."""
    camera = scan_camera(640)
    parts = [part for thing in things for part in thing.parts]
    owners = np.repeat(np.arange(len(things)), [len(thing.parts) for thing in things])
    centres = np.array([part.world_from_part[:3, 3] for part in parts])
    counts = np.zeros(len(things), int)
    for pose in cameras:
        rows, columns, inside = camera.locate(transform(invert(pose), centres))
        order = np.argsort(rows)
        _, index = cast(parts, pose, camera, np.column_stack([columns, rows])[order])
        clear = inside[order] & (index >= 0) & (owners[index] == owners[order])
        counts += 2 * np.bincount(owners[order], clear) >= np.bincount(owners)
    return counts
