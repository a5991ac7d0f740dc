"""A scene small enough to work out by hand. Seen from above, with +x to the right and +y up the page:

            tv (0, 3)
                        lamp (2, 2)
plant (-2, 0)   sofa (0, 0)
                            chair_2 (3, -1)
    chair_1 (-1, -2)
            f0 (0, -4), looking up the page
"""

from dataclasses import replace
from functools import cache
from io import BytesIO
from itertools import product

import numpy as np
import pytest
from PIL import Image

from theodolite import Scene
from theodolite.errors import TheoError
from theodolite.geometry.boxes import Box
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import about_up, looking, rigid, transform
from theodolite.perception.segment.vocabulary import CLASSES
from theodolite.scene import store
from theodolite.scene.doubt import Doubt
from theodolite.scene.plan import Plan, Wall
from theodolite.scene.state import Frame, Ground, Instance, Scale, SceneState
from theodolite.toolkit.places import world_stamp
from theodolite.toolkit.session import Session

CAMERA = Camera(160, 120, 100.0, 100.0, 80.0, 60.0)
SENSOR = Scale("sensor", 0.01, "sensor", 0.01)
THINGS = {  # centre, size, frames
    "sofa_1": ((0, 0, 0.4), (2, 0.8, 0.8), (0, 1, 2)),
    "tv_1": ((0, 3, 1.5), (1, 0.1, 0.6), (2, 3)),
    "lamp_1": ((2, 2, 0.75), (0.2, 0.2, 1.5), (1,)),
    "plant_1": ((-2, 0, 0.4), (0.4, 0.4, 0.8), (3,)),
    "chair_1": ((-1, -2, 0.45), (0.5, 0.5, 0.9), (4,)),
    "chair_2": ((3, -1, 0.45), (0.5, 0.5, 0.9), (0, 5)),
}
FLOOR = Box(np.array([0, 0, -0.5]), np.array([12.0, 12, 1]), np.eye(3))
FAR_WALL = Box(np.array([0, 5, 1.5]), np.array([12.0, 0, 3]), about_up(np.pi))
DOUBT = Doubt(0.01, (0.01,) * 6)


def pose(position, forward, up=(0, 0, 1)):
    return looking(*(np.array(vector, float) for vector in (position, forward, up)))


POSES = (
    pose((0, -4, 1.5), (0, 1, 0)),
    pose((4, 0, 1.5), (-1, 0, 0)),  # f0 after a quarter of a circle round the sofa, starting off to its right
    pose((0, -4, 1.5), (0, 4, -3)),  # f0 tilted down by 36.87 degrees
    pose((0, -4, 1.5), (0, 1, 0), (1, 0, 3**0.5)),  # f0 with its top leaning 30 degrees to the right
    pose((-1, -5, 2.0), (1, 1, 0)),
    pose((0, -4, 0.4), (0, 1, 0)),  # f0 at the sofa's height
)


def boxes():
    return {name: Box(np.array(at, float), np.array(size, float), np.eye(3)) for name, (at, size, _) in THINGS.items()}


def surface(box, steps=9):
    grid = np.array(list(product(np.linspace(-0.5, 0.5, steps), repeat=3)))
    return (box.centre + (grid[np.abs(grid).max(axis=1) == 0.5] * box.size) @ box.axes.T).astype(np.float32)


def depth_image(world_from_camera, solids, camera=CAMERA):
    rays = camera.unproject(np.ones((camera.height, camera.width))) @ world_from_camera[:3, :3].T
    depth = np.min([solid.entry(world_from_camera[:3, 3], rays) for solid in solids], axis=0)
    return np.rint(np.where(depth < 60, depth * 1000, 0)).astype(np.uint16)


@cache
def _depth(number):
    return depth_image(POSES[number], [*boxes().values(), FLOOR, FAR_WALL])


def grey_frame(draft, number, camera=CAMERA):
    picture = BytesIO()
    Image.new("RGB", (camera.width, camera.height), "grey").save(picture, "PNG")
    return Frame(f"{number}.png", draft.blobs.add(picture.getvalue(), "png"), camera.width, camera.height, number / 2)


def change(folder, new_state):
    """Stores what `new_state` makes of a draft."""
    store.transact(folder, lambda draft: setattr(draft, "state", new_state(draft)), lambda *_: None)
    return Scene(folder)


def state_of(scene):
    return store.load(scene.folder).state


def scanned(folder, *, spin=0.0, shift=(0, 0), factor=1.0, scale=SENSOR, **changes):
    """The scene as a scan leaves it, already searched for everything. Chairs are solid boxes; the rest have points."""
    motion = rigid(about_up(spin), np.array([*shift, 0.0]))

    def build(draft):
        frames, instances = [], []
        for number, placed in enumerate(motion @ np.array(POSES)):
            depth, placed = draft.blobs.add_array(_depth(number)), rigid(placed[:3, :3], placed[:3, 3] * factor)
            frame = grey_frame(draft, number)
            frames.append(replace(frame, camera=CAMERA, world_from_camera=placed, depth=depth, group=0))
        for name, box in boxes().items():
            label, box = name[:-2], box.moved(motion, factor)
            points = None if label == "chair" else draft.blobs.add_array(surface(box))
            doubt = DOUBT.scaled(factor)
            instances.append(Instance(name, label, "detector", box, points=points, frames=THINGS[name][2], doubt=doubt))
        wall = Wall(FAR_WALL.moved(motion, factor), DOUBT.scaled(factor))
        centre = transform(motion, np.array([1, 1, 1.5])) * factor
        state = SceneState(
            tuple(frames),
            key_frames=(0,),
            ground=Ground(np.diag([factor] * 3 + [1]) @ motion, "seen", 0.3, 0.01 * factor, tuple(centre[:2])),
            scale=replace(scale, factor=factor),
            plan=Plan(centre, 0.05 * factor, 144 * factor**2, (wall,)),
            searched=dict.fromkeys(CLASSES, (0,)),
        )
        for instance in instances:
            state = state.with_instance(instance)
        return replace(state, **changes)

    return change(folder, build)


def photos(folder, count=4):
    """Frames with no depth, which nothing ties together."""
    return change(folder, lambda draft: SceneState(tuple(grey_frame(draft, number) for number in range(count))))


def box_file():
    return {
        "objects": [{"label": n[:-2], "center": list(at), "size": list(size)} for n, (at, size, _) in THINGS.items()]
    }


def row(scene, line):
    return scene.run(line).rows[0]


def refusal(scene, line):
    """The error that the call raises, having left every file as it was."""

    def files():
        return {path: path.read_bytes() for path in scene.folder.rglob("*") if path.is_file()}

    before = files()
    with pytest.raises(TheoError) as caught:
        scene.run(line)
    assert {path: content for path, content in files().items() if path.suffix != ".lock" or path in before} == before
    assert caught.value.hint
    return caught.value


def drawn_map(scene):
    """Records a map for frame 0 as `bev` does: 1000 pixels square, a centimetre each, with the sofa in the middle."""
    draft = store.Draft(scene.folder, store.load(scene.folder))
    world = world_stamp(Session(draft, scene.folder, print))
    about = {"frame": 0, "group": 0, "world": world, "size": [1000, 1000]}
    about["floor_from_pixel"] = [[0.01, 0, -5], [0, -0.01, 5]]
    draft.journal.append({"call": ["bev"], "reading": {"about": {"map": about}}})
