"""A thing that runs off the picture in which it is pointed at, while the other views mask only its top."""

import numpy as np

from theodolite.geometry.camera import Camera
from theodolite.geometry.depthmap import DepthMap
from theodolite.geometry.poses import looking
from theodolite.perception.objects.faces import seen_faces
from theodolite.perception.objects.patches import Patch
from theodolite.perception.objects.unseen import open_faces
from theodolite.scene.doubt import BOTTOM


def panel_from(height, lowest, pointed=False):
    """A panel 0.4 m wide, from 0.2 to 1.2 m up, 1.5 m away and 1 m before a wall. The mask ends at `lowest`."""
    camera, pose = Camera.centred(160, 120, 0.9), looking(np.array([0, 0, height]), np.array([0.0, 1, 0]))
    points = DepthMap(np.full((120, 160), 1.5, np.float32), camera, pose).point_map()
    panel = (np.abs(points[..., 0]) < 0.2) & (np.abs(points[..., 2] - 0.7) < 0.5)
    mask = panel & (points[..., 2] > lowest)
    return Patch(0, DepthMap(np.where(panel, 1.5, 2.5).astype(np.float32), camera, pose), mask, points[mask], pointed)


def unseen_below(*patches):
    faces = seen_faces(patches, patches[0].points)
    open_faces(faces, patches, [], patches[0].points)
    return faces[BOTTOM].unseen


def test_a_mask_of_a_part_does_not_end_the_whole():
    pointed = panel_from(1.3, 0, pointed=True)  # its picture ends 0.68 m up
    assert 0.3 < unseen_below(pointed, panel_from(0.7, 1.0)) < 0.6


def test_a_thing_that_ends_within_the_picture_is_not_widened():
    assert unseen_below(panel_from(0.7, 0, pointed=True), panel_from(0.7, 1.0)) < 0.05
