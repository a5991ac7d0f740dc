"""An exhibit as viser's nodes. A node's path is made of numbers, never of a user's names."""

import numpy as np
import viser
from scipy.spatial.transform import Rotation

from theodolite.geometry import Array
from theodolite.geometry.poses import levelled
from theodolite.scene.state import Instance
from theodolite.toolkit import measuring
from theodolite.toolkit.exports.exhibit import Exhibit
from theodolite.toolkit.pictures.things import cloud_spacing, is_solid

ACCENT = (230, 30, 110)
_MOST_NAMED_CAMERAS = 8
_GRID = (228, 231, 236)


def light(scene: viser.SceneApi) -> None:
    """Plain light for solid boxes. The cloud carries its own, and viser's sky is slow to load without a GPU."""
    scene.configure_environment_map(None)
    scene.add_light_ambient("/light", intensity=1.5)


def draw_cloud(scene: viser.SceneApi, shown: Exhibit, parts: Array) -> dict[int, viser.PointCloudHandle]:
    return {
        part: scene.add_point_cloud(
            f"/cloud/{part}",
            shown.points[parts == part],
            shown.colours[parts == part],
            point_size=1.3 * cloud_spacing(shown.state),
            point_shape="circle",
            point_shading="flat",
            precision="float32",
        )
        for part in np.unique(parts).tolist()
    }


def draw_floor(scene: viser.SceneApi, shown: Exhibit) -> None:
    """Squares of 1 m, if there are metres and a floor."""
    if shown.metric and measuring.has_floor(shown.state):
        side, middle = 2 * np.ceil(0.6 * shown.span), np.round(_middle(shown)[:2])
        scene.add_grid(
            "/floor", side, side, cell_size=1, cell_color=_GRID, section_color=_GRID, position=np.append(middle, -0.04)
        )


def draw_things(scene: viser.SceneApi, shown: Exhibit, layer: str, things: list[Instance]) -> None:
    for number, thing in enumerate(things):
        path, colour, box = f"{layer}/{number}", shown.hues[thing.name], thing.box
        minor = thing.source in ("camera", "room")
        scene.add_line_segments(
            path, shown.lines(thing), colour, thickness=1.2 if minor else 2.5, thickness_units="screen"
        )
        if is_solid(thing, bool(len(shown.points))):
            wxyz = np.roll(Rotation.from_matrix(box.axes).as_quat(), 1)
            scene.add_box(f"{path}/solid", colour, box.size, opacity=0.35, wxyz=wxyz, position=box.centre)
        if thing.source != "camera" or number % -(-len(things) // _MOST_NAMED_CAMERAS) == 0:
            text = thing.name.removeprefix("camera:")
            _label(scene, f"{path}/name", text, np.append(box.centre[:2], box.top), 0.75 if minor else 1.0)


def draw_tape(scene: viser.SceneApi, shown: Exhibit, ends: list[Array], label: str) -> None:
    """One end, or two with the line between them."""
    for number, end in enumerate(ends):
        scene.add_icosphere(f"/tape/{number}", shown.span / 180, ACCENT, position=end, cast_shadow=False)
        scene.add_label(f"/tape/{number}/name", "AB"[number], font_screen_scale=0.9, anchor="top-center")
    if len(ends) == 2:
        scene.add_line_segments("/tape/line", np.array([ends]), ACCENT, thickness=4, thickness_units="screen")
    _label(scene, "/tape/label", label, np.mean(ends, axis=0) + np.array([0, 0, shown.span / 150]), 1.25)


def aim(camera: viser.InitialCameraConfig, shown: Exhibit) -> None:
    """From above and behind the cameras, so that it sees the sides of things that they saw."""
    headings = [levelled(one.axes)[:, 2] for one in shown.cameras if one.axes is not None]
    x, y, _ = np.sum(headings, axis=0) if headings else (0.3, 1, 0)
    bearing, middle = np.arctan2(y, x), _middle(shown)
    camera.look_at, camera.fov, camera.near = middle, np.radians(40), shown.span / 500
    camera.position = middle + 1.05 * shown.span * np.array([-np.cos(bearing), -np.sin(bearing), 0.95])
    camera.far = 100 * shown.span


def _middle(shown: Exhibit) -> Array:
    low, high = shown.bounds
    return np.asarray(low + (high - low) * [0.5, 0.5, 0.3])


def _label(scene: viser.SceneApi, path: str, text: str, position: Array, size: float) -> None:
    scene.add_label(path, text, position=position, font_screen_scale=size, anchor="bottom-center")
