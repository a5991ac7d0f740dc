"""JSON, in the layout that `import` reads."""

import json
from dataclasses import asdict
from typing import Any

from theodolite.scene.state import Instance
from theodolite.toolkit import measuring
from theodolite.toolkit.box_file import GENERATOR
from theodolite.toolkit.exports.exhibit import Exhibit


def boxes(shown: Exhibit) -> bytes:
    state, plan = shown.state, shown.state.plan
    things = [thing for thing in shown.things if thing.same_as is None]
    whole_room = shown.metric and plan is not None and (plan.outline is None or plan.outline.closed)
    stored = {
        "generator": GENERATOR,
        "units": "m" if shown.metric else "none",
        "up": "+z" if measuring.has_up(state) else "unknown",
        "scale_source": state.scale.source,
        "scale_error": state.scale.error,
        "floor_z": 0.0 if measuring.has_floor(state) else None,
        "room_center": plan.centre if plan and (plan.outline or not plan.centre_doubt_m) else None,
        "room_area_m2": plan.area_m2 if plan and whole_room else None,
        "objects": [_object(thing) for thing in things if thing.outline is None],
        "regions": [{"name": thing.name, "corners": thing.outline} for thing in things if thing.outline is not None],
        "walls": [_object(wall) for wall in shown.walls],
        "cameras": [_camera(shown, camera) for camera in shown.cameras],
    }
    return json.dumps(stored, indent=1, default=lambda array: array.tolist()).encode() + b"\n"


def _object(thing: Instance) -> dict[str, Any]:
    box = {"center": thing.box.centre, "size": thing.box.size, "rotation": thing.box.axes}
    more = {"facing": thing.axes, "source": thing.source, "doubt": asdict(thing.doubt)}
    return {"name": thing.name, "label": thing.label, **box, **more}


def _camera(shown: Exhibit, camera: Instance) -> dict[str, Any]:
    frame = shown.state.frames[camera.frames[0]]
    lens = asdict(frame.camera) if frame.camera else {"width": frame.width, "height": frame.height}
    return {"name": camera.name, "world_from_camera": frame.world_from_camera, **lens}
