"""A scene's state as the text of `scene.json`. This file defines the stored format."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.geometry.boxes import Box
from theodolite.geometry.camera import Camera
from theodolite.scene.state import Doubt, Frame, Ground, Instance, SceneState, View

FORMAT = 1


@dataclass(frozen=True)
class Manifest:
    state: SceneState
    revision: int = 0  # 0: nothing is stored yet
    previous: int | None = None  # the revision that `undo` goes back to


def dumps(manifest: Manifest) -> bytes:
    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else vars(value)

    return json.dumps({"theodolite_format": FORMAT, **vars(manifest)}, default=plain, allow_nan=False).encode()


def load(path: Path) -> Manifest:
    try:
        stored = json.loads(path.read_bytes())
        if stored["theodolite_format"] > FORMAT:
            raise InputError(
                "newer_format",
                f"{path} has format {stored['theodolite_format']}, and this Theodolite reads up to format {FORMAT}.",
                "Upgrade Theodolite.",
            )
        return Manifest(_state(stored["state"]), stored["revision"], stored["previous"])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            "broken_scene",
            f"{path} is damaged, or is not a Theodolite scene ({type(error).__name__}: {error}).",
            "Copy the newest file of the history folder beside it over it, or choose another --scene.",
        ) from error


def _state(stored: dict[str, Any]) -> SceneState:
    ground = stored["ground"]
    parts = {
        "frames": tuple(map(_frame, stored["frames"])),
        "key_frames": tuple(stored["key_frames"]),
        "ground": ground and Ground(**ground | {"world_from_capture": np.array(ground["world_from_capture"])}),
        "instances": tuple(map(_instance, stored["instances"])),
        "dropped": tuple(map(_instance, stored["dropped"])),
        "searched": {kind: tuple(frames) for kind, frames in stored["searched"].items()},
    }
    return SceneState(**stored | parts)


def _frame(stored: dict[str, Any]) -> Frame:
    camera = stored["camera"] and Camera(**stored["camera"] | {"distortion": tuple(stored["camera"]["distortion"])})
    return Frame(**stored | {"camera": camera, "world_from_camera": _array(stored["world_from_camera"])})


def _instance(stored: dict[str, Any]) -> Instance:
    parts = {
        "box": Box(**{name: np.array(value) for name, value in stored["box"].items()}),
        "axes": _array(stored["axes"]),
        "views": tuple(View(**view) for view in stored["views"]),
        "frames": tuple(stored["frames"]),
        "doubt": Doubt(**stored["doubt"] | {"cut": tuple(stored["doubt"]["cut"])}),
    }
    return Instance(**stored | parts)


def _array(stored: list[Any] | None) -> Array | None:
    return None if stored is None else np.array(stored, dtype=float)
