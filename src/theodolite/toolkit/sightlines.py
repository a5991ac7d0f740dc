"""The direction of a point or a box in a picture, which needs no depth if one stands where the picture was taken."""

import math
from dataclasses import replace

import numpy as np

from theodolite.geometry.boxes import Box
from theodolite.geometry.camera import USUAL_FOCAL, Camera
from theodolite.geometry.poses import unit
from theodolite.scene.doubt import Doubt
from theodolite.scene.frames import camera_pose, frame_at
from theodolite.scene.state import Instance
from theodolite.toolkit import grammar, measuring, places
from theodolite.toolkit.session import Session

UNKNOWN_LENS = 0.3  # by which the angle from the picture's centre may be off, as a share of it


def along_sight(session: Session, text: str, eye: Instance) -> Instance | None:
    """A point one unit away, towards the middle of what the text marks, if its picture was taken at `eye`."""
    try:
        spot = grammar.spot(text)
    except ValueError:
        return None
    frame, camera = frame_at(session.scene, spot.frame), places.camera(session, spot.frame)
    if camera.group != eye.group or math.dist(camera.box.centre, eye.box.centre) > measuring.SAME_SPOT_M:
        return None
    lens = frame.camera or Camera.centred(frame.width, frame.height, USUAL_FOCAL)
    ray = unit(lens.rays(places.pixels_in(frame, spot).mean(axis=0)))
    doubt = math.hypot(math.radians(camera.doubt.facing_deg), UNKNOWN_LENS * math.acos(ray[2]) * (not frame.camera))
    point = Box.at(np.add(eye.box.centre, camera_pose(session.scene, spot.frame)[:3, :3] @ ray))
    return replace(camera, name=str(spot), source="sightline", box=point, axes=None, doubt=Doubt(doubt))
