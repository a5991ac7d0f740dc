"""The viewer: what is on show, and what a click does. Every open tab shares them."""

import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np
import viser

from theodolite.errors import TheoError
from theodolite.geometry import Array
from theodolite.geometry.poses import unit
from theodolite.scene.state import Instance
from theodolite.toolkit import names
from theodolite.toolkit.exports.exhibit import exhibit
from theodolite.viewer import cutaway, drawing, panel
from theodolite.viewer.picking import Ray, pick
from theodolite.viewer.server import PrivateServer
from theodolite.viewer.tape import looking_at, measure

_INVITATION = "Click two things to measure between them."
_WHOLE, _POINT = "An object", "A point"


class Viewer:
    def __init__(self, folder: Path, frame: int | None, port: int | None, typed: Callable[[list[str]], str]) -> None:
        """`typed` gives a call on this scene as one would type it."""
        self.folder, self.frame, self.typed = folder, frame, typed
        self.session = looking_at(folder)
        self.session.require_scene()
        self.shown = exhibit(self.session, frame)
        self.start: str | None = None
        self.lock = threading.RLock()  # viser calls back on many threads
        self.server = PrivateServer(port)
        self._build_panel(self.server.gui)
        drawing.light(self.server.scene)
        drawing.aim(self.server.initial_camera, self.shown)
        self.eye = self.server.initial_camera.position
        self._draw()
        self.server.on_client_connect(self._joined)
        self.server.scene.on_click()(self._clicked)

    def follow(self) -> None:
        """Shows the scene anew if a command has changed it."""
        with self.lock:
            try:
                session = looking_at(self.folder)
                if session.scene.base is self.session.scene.base:
                    return
                self.session, self.shown = session, exhibit(session, self.frame)
                self._draw()
            except TheoError as error:
                self.result.content = panel.refused(error)

    def _build_panel(self, gui: viser.GuiApi) -> None:
        gui.configure_theme(show_logo=False, show_share_button=False, brand_color=drawing.ACCENT)
        gui.main_panel.dock_right()
        with gui.add_folder("Measure"):
            self.picks = gui.add_dropdown("A click picks", (_WHOLE, _POINT))
            self.result = gui.add_html("")
        with gui.add_folder("Show"):
            self.layers = {name: gui.add_checkbox(name, name != "Walls") for name in ("Objects", "Cameras", "Walls")}
            self.opened = gui.add_checkbox("Cutaway", True, hint="Leave out the ceiling and walls that are in the way")
        for box in self.layers.values():
            box.on_update(lambda _: self._draw_marks())
        self.opened.on_update(lambda _: self._cut_away(self.eye))
        self.about = gui.add_html("")

    def _draw(self) -> None:
        scene, self.parts = self.server.scene, cutaway.parts(self.shown)
        self.about.content = panel.about(self.shown)
        self._forget(panel.line(_INVITATION))
        scene.remove_by_name("/floor")
        scene.remove_by_name("/cloud")
        drawing.draw_floor(scene, self.shown)
        self.clouds = drawing.draw_cloud(scene, self.shown, self.parts)
        self._cut_away(self.eye)
        self._draw_marks()

    def _draw_marks(self) -> None:
        with self.lock:
            scene, shown = self.server.scene, self.shown
            self.marks: list[Instance] = []
            for (name, box), things in zip(
                self.layers.items(), (shown.things, shown.cameras, shown.walls), strict=True
            ):
                scene.remove_by_name(f"/{name}")
                if box.value:
                    drawing.draw_things(scene, shown, f"/{name}", things)
                    self.marks += things

    def _cut_away(self, eye: Array) -> None:
        with self.lock:
            self.eye, self.hidden = eye, cutaway.in_the_way(self.shown, eye) & self.opened.value
            for part, cloud in self.clouds.items():
                cloud.visible = not self.hidden[part]

    def _joined(self, client: viser.ClientHandle) -> None:
        client.camera.on_update(lambda camera: self._cut_away(camera.position))

    def _clicked(self, event: viser.SceneClickEvent) -> None:
        ray = Ray(np.array(event.ray_origin), unit(np.array(event.ray_direction)))
        with self.lock:
            points, whole = self.shown.points[~self.hidden[self.parts]], self.picks.value == _WHOLE
            try:
                self._choose(pick(self.session, self.shown, points, self.marks, ray, whole))
            except TheoError as error:
                self._forget(panel.refused(error))

    def _choose(self, name: str | None) -> None:
        if name is None:
            self._forget(panel.line(f"No frame measured anything there. {_INVITATION}"))
        elif self.start is None:
            box = names.one(self.session, name).box
            self._forget(panel.line(f"From {name}. Click the other end."))
            drawing.draw_tape(self.server.scene, self.shown, [box.centre], f"from {name}")
            self.start = name
        else:
            tape = measure(self.folder, self.start, name)
            self._forget(panel.measured(tape, self.typed(tape.argv)))
            drawing.draw_tape(self.server.scene, self.shown, list(tape.ends), tape.label)

    def _forget(self, told: str) -> None:
        self.start, self.result.content = None, told
        self.server.scene.remove_by_name("/tape")
