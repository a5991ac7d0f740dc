"""`import`: adds oriented boxes from a file."""

import os
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.poses import rigid
from theodolite.perception.segment import vocabulary
from theodolite.scene.frames import depth_frames, depth_map
from theodolite.scene.plan import Plan
from theodolite.scene.state import Ground, Instance, Scale
from theodolite.toolkit.box_file import BoxFile, read_boxes
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import counted, listed

ON_THE_FLOOR_M = 0.15


def import_boxes(session: Session, file: str) -> Reading:
    scene, given = session.scene, read_boxes(session.cwd / os.path.expanduser(file))
    if scene.state.frames and not (scene.state.ground and given.metric):
        message = "Boxes can join frames only if both are in metres, and these are not."
        raise InputError("no_common_world", message, "Import them into a scene of their own, with --scene DIR.")
    if scene.state.ground and given.metric == (scene.state.scale.input_source == "none"):
        message = "Boxes with units cannot share a scene with boxes that have none."
        raise InputError("no_common_world", message, "Import them into a scene of their own, with --scene DIR.")
    if not scene.state.ground:
        _found_world(session, given)
    assert scene.state.ground
    # Beside frames, boxes are in the scene's world. Otherwise they are in that of the first file.
    factor = 1.0 if scene.state.frames else scene.state.scale.factor
    into_world = np.eye(4) if scene.state.frames else scene.state.ground.world_from_capture / factor
    views = {number: depth_map(scene, number).sample(80) for number in depth_frames(scene)}
    showing = _showing(views)
    olds = (old for old in scene.state.instances if old.source == "import" or given.exported)
    there = {_key(old.label, old.box): old.name for old in olds if old.same_as is None}
    names = []
    for entry in given.boxes:
        label, box, own_name, facing, doubt, measured = entry.moved(into_world, factor)
        if not (name := there.get(_key(label, box))):
            name = own_name if own_name and not scene.state.find(own_name) else scene.state.next_name(label)
            # A scene of "import" boxes alone is taken to list everything in the room.
            source = "export" if measured and not views else "import"
            instance = Instance(name, label, source, box, facing, frames=showing(box), doubt=doubt)
            scene.state = scene.state.with_instance(instance)
        names.append(name)
    again = " Those that were there already were kept as they were." * any(name in there.values() for name in names)
    return Reading(f"Imported {counted(len(names), 'object')}: {listed(names)}.{again}", [{"of": n} for n in names])


def _showing(samples: dict[int, Array]) -> Callable[[Box], tuple[int, ...]]:
    """From some of each frame's points, the function that gives the frames which show a box."""
    points = np.vstack([np.zeros((0, 3), np.float32), *samples.values()])
    frames, (x, y) = np.repeat(list(samples), list(map(len, samples.values()))), points[:, :2].T.copy()

    def showing(box: Box) -> tuple[int, ...]:
        (west, south, _), (east, north, _) = box.corners().min(axis=0) - 0.03, box.corners().max(axis=0) + 0.03
        near = np.flatnonzero((x > west) & (x < east) & (y > south) & (y < north))
        numbers, counts = np.unique(frames[near[box.distance(points[near]) < 0.02]], return_counts=True)
        return tuple(numbers[counts >= 5].tolist())

    return showing


def _key(label: str, box: Box) -> tuple[object, ...]:
    return label, *box.centre.round(5), *box.size.round(5)


def _found_world(session: Session, given: BoxFile) -> None:
    """Puts the floor at 0. Unless the file says where it is, or that it was not seen, it is under the lowest boxes."""
    labels, boxes, *_ = zip(*given.boxes, strict=True)
    bottoms = np.array([box.bottom for box in boxes])
    standing = [i for i in np.argsort(bottoms) if not vocabulary.is_raised(labels[i])]
    floor, doubt = given.floor, 0.0
    if floor is None and standing and not given.exported:
        tolerance = ON_THE_FLOOR_M * min(1.0, max(box.height for box in boxes))
        lowest = bottoms[standing][bottoms[standing] <= bottoms[standing[0]] + tolerance]
        floor, doubt = float(lowest[0]), float(np.median(lowest) - lowest[0])
        session.details.append(f'The floor is taken to be under the lowest {labels[standing[0]]}; "floor_z" states it.')
    shift = np.array([0, 0, -(bottoms.min() if floor is None else floor)])
    ground = Ground(rigid(np.eye(3), shift), "unknown" if floor is None else "stated", 0.0, doubt)
    centre = np.mean([box.centre for box in boxes], axis=0) if given.room_centre is None else given.room_centre
    spread = float(np.linalg.norm(np.std([box.centre for box in boxes], axis=0)))
    plan = Plan(centre + shift, spread if given.room_centre is None else 0.0, given.room_area)
    scale = Scale("stated", given.scale_error, "stated", given.scale_error) if given.metric else Scale()
    session.scene.state = replace(session.scene.state, ground=ground, plan=plan, scale=scale)
