"""`theo view`."""

import os
import sys
import time
import webbrowser
from contextlib import suppress

from theodolite import extras
from theodolite.api import scene_folder
from theodolite.cli import console
from theodolite.cli.toolkit import shell_line

_LOOK_EVERY_S = 0.5


def view(frame: int | None, port: int | None, scene: str | None, as_json: bool) -> int:
    extras.require("view")
    from theodolite.viewer.app import Viewer

    folder = scene_folder(scene)
    viewer = Viewer(folder, frame, port, lambda argv: shell_line(argv, folder))
    url, told = viewer.server.url, viewer.shown.left_out()
    with suppress(KeyboardInterrupt):
        text = "\n".join([f"The scene is at {url} until you press Ctrl-C.", *told])
        console.say(console.to_json({"url": url, "details": told}) if as_json else text)
        if sys.stdout.isatty() and not as_json and _has_desktop():
            webbrowser.open(url)
        while True:
            time.sleep(_LOOK_EVERY_S)
            viewer.follow()
    return 0


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
