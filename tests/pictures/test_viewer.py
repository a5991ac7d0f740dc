import io
import json
import re
import shlex
import signal
import socket
import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from toolkit.groups import SECOND_CLOUD, split_in_two

from theodolite.cli.client import main
from theodolite.geometry.poses import invert, looking, transform, unit
from theodolite.toolkit import names
from theodolite.toolkit.exports.exhibit import exhibit

viser = pytest.importorskip("viser")

from websockets.exceptions import ConnectionClosed  # noqa: E402
from websockets.sync.client import connect  # noqa: E402

from theodolite.viewer import cutaway, drawing  # noqa: E402
from theodolite.viewer.app import Viewer  # noqa: E402
from theodolite.viewer.picking import Ray, pick  # noqa: E402
from theodolite.viewer.tape import looking_at  # noqa: E402
from theodolite.viewer.tape import measure as measuring  # noqa: E402

MARKUP = "<script>alert(1)</script> {alert(2)} **a** /b"


@pytest.fixture
def viewer():
    opened = []

    def open_one(scene, frame=None):
        opened.append(Viewer(scene.folder, frame, None, shlex.join))
        return opened[-1]

    yield open_one
    for one in opened:
        one.server.stop()


def click_on(page, scene, point):
    """Where the point is seen from the viewer's first position."""
    drawing.aim(eye := SimpleNamespace(), exhibit(looking_at(scene.folder), None))
    x, y, depth = transform(invert(looking(eye.position, eye.look_at - eye.position)), np.array(point, float))
    canvas = page.locator("canvas[data-engine]").bounding_box()
    focal = canvas["height"] / 2 / np.tan(eye.fov / 2)
    across, down = canvas["width"] / 2 + focal * x / depth, canvas["height"] / 2 + focal * y / depth
    page.mouse.click(canvas["x"] + across, canvas["y"] + down)


def measure(page, scene, start, end):
    page.get_by_text("Click two things").wait_for()
    for dismiss in page.locator(".mantine-Notification-closeButton").all():  # of software rendering
        dismiss.dispatch_event("click")
    click_on(page, scene, start)
    page.get_by_text("Click the other end").wait_for()
    click_on(page, scene, end)
    return page.locator("p.call").inner_text()


def top_of(scene, name):
    box = looking_at(scene.folder).scene.state.find(name).box
    return np.append(box.centre[:2], box.top)


def test_two_clicks_in_a_browser_give_the_reading_of_distance(room, page, tmp_path):
    command = [sys.executable, "-m", "theodolite", "view", "--scene", str(room.folder), "--json"]
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=heeding, **pipes) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            page.goto(url)
            seat = looking_at(room.folder).scene.state.find("sofa_1").box.centre
            call = measure(page, room, seat, top_of(room, "bowl_1"))
            text, shot = page.inner_text("body"), page.screenshot(path=tmp_path / "viewer.png")
        finally:
            process.send_signal(signal.SIGINT)
            try:
                rest = process.communicate(timeout=60)
            finally:
                process.kill()
    assert (process.returncode, *rest) == (0, "", "")
    assert shlex.split(call) == ["theo", "distance", "--a", "sofa_1", "--b", "bowl_1", *command[4:6]]
    assert room.distance(a="sofa_1", b="bowl_1").conclusion in text
    assert url.startswith("http://127.0.0.1:") and all(address.startswith(url) for address in page.fetched)
    pixels = np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"))[:, :640].astype(int)
    assert (pixels[..., 0] - pixels[..., 2] > 40).mean() > 0.05  # the wooden floor


def test_with_no_scale_no_metres_are_shown_and_names_stay_text(boxes, viewer, page):
    scene = boxes([("sofa", (0, 0, 0.5), (2, 1, 1)), ("tv", (1, 3, 0.5), (1, 0.5, 1))], units="none")
    scene.rename(of="tv", to=MARKUP)
    page.goto(viewer(scene).server.url)
    measure(page, scene, top_of(scene, "sofa_1"), top_of(scene, MARKUP))
    text = page.inner_text("body")
    assert f"sofa_1 and {MARKUP} is 2.25 units" in text
    assert not re.search(r"\d m\b|[Mm]etres", text)


def test_a_point_is_a_pixel_that_measures_the_same_place(room):
    session = looking_at(room.folder)
    shown = exhibit(session, None)
    eye = shown.cameras[3].box.centre + np.array([0, 0, 0.5])
    targets = shown.points[np.random.default_rng(0).choice(len(shown.points), 25)]
    misses = []
    for ray in (Ray(eye, unit(target - eye)) for target in targets):
        if name := pick(session, shown, shown.points, shown.named, ray, whole=False):
            assert re.fullmatch(r"f\d+:\d+,\d+", name)
            misses.append(np.linalg.norm(np.cross(names.one(session, name).box.centre - eye, ray.direction)))
    assert len(misses) >= 23 and np.median(misses) < 0.02 and max(misses) < 0.06


def test_a_click_finds_a_camera_a_wall_or_nothing(room):
    session = looking_at(room.folder)
    shown = exhibit(session, None)

    def picked(origin, direction):
        return pick(session, shown, shown.points, shown.named, Ray(origin, np.array(direction, float)), whole=True)

    assert picked(shown.cameras[2].box.centre + np.array([0, 0, 0.2]), (0, 0, -1)) == "camera:f2"
    assert picked(np.array([0, 0, 9.0]), (0, 0, 1)) is None
    inward = [wall.box.axes[:, 1] for wall in shown.walls]
    low = [np.append(wall.box.centre[:2], 1.0) for wall in shown.walls]
    assert "wall_2" in [picked(at + 0.2 * way, -way) for at, way in zip(low, inward, strict=True)]


def test_the_cutaway_hides_only_walls_that_the_eye_is_behind(room):
    shown = exhibit(looking_at(room.folder), None)
    parts, wall, tv = cutaway.parts(shown), shown.walls[0].box, shown.state.find("tv_1").box
    assert not cutaway.in_the_way(shown, shown.cameras[0].box.centre).any()
    hidden = cutaway.in_the_way(shown, wall.centre - wall.axes[:, 1])[parts]
    assert hidden.sum() > 1000 and wall.distance(shown.points[hidden]).max() < 0.3
    assert (parts[tv.distance(shown.points) == 0] == cutaway.ALWAYS).all()


def test_it_shows_one_group_and_follows_the_scene(room, viewer):
    scene, last = split_in_two(room)
    second = viewer(scene, last)
    assert [mark.name for mark in second.marks] == ["sofa_1", "camera:f10", "camera:f11"]
    assert sum(len(cloud.points) for cloud in second.clouds.values()) == SECOND_CLOUD
    assert "Left out" in second.about.content and "no scale" in second.about.content
    assert measuring(scene.folder, "sofa_1", "camera:f11").label.split()[1] == "units"
    scene.rename(of="sofa_1", to="couch")
    second.follow()
    assert second.marks[0].name == "couch"


def test_another_site_gets_nothing_of_the_scene(room, viewer):
    address = viewer(room).server.url.replace("http", "ws")

    def first_message(origin):
        with connect(
            address, origin=origin, subprotocols=[f"viser-v{viser.__version__}"], max_size=None, proxy=None
        ) as link:
            return link.recv(timeout=30)

    assert first_message("http://localhost:9000")
    with pytest.raises(ConnectionClosed):
        first_message("https://localhost.example")


def test_wrong_calls_are_clear_errors(room, tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        calls = {
            "no_scene": ["--scene", tmp_path / "none"],
            "unknown_frame": ["--scene", room.folder, "--frame", 99],
            "bad_port": ["--scene", room.folder, "--port", taken.getsockname()[1]],
        }
        for code, flags in calls.items():
            assert main(["view", "--json", *map(str, flags)]) == 2
            assert json.loads(capsys.readouterr().out)["error"]["code"] == code
