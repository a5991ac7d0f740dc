import os
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from theodolite.capture.discover import read_capture
from theodolite.capture.images import colour_size, read_colour, read_depth
from theodolite.geometry.poses import UP, angle_between_deg, invert, transform


def real(name):
    root = os.environ.get("THEO_TEST_DATA")
    if not root or not Path(root, "captures", name).is_dir():
        pytest.skip(f"THEO_TEST_DATA does not name a folder with captures/{name}")
    return read_capture([Path(root, "captures", name)])


@pytest.mark.parametrize(
    ("name", "layout", "frames"),
    [
        ("7scenes_redkitchen", "7-Scenes/3DMatch", 40),
        ("tum_fr1_rpy", "TUM RGB-D", 24),
        ("redwood_livingroom1", "Redwood/Open3D", 24),
        ("slambook_dining", "slambook2", 5),
    ],
)
def test_depth_agrees_between_neighbouring_frames(name, layout, frames):
    capture = real(name)
    assert (capture.layout, len(capture.shots)) == (layout, frames)
    errors = []
    for first, second in pairwise(capture.shots[:6]):
        depth, other = (read_depth(shot.depth, capture.depth_units_per_m) for shot in (first, second))
        points = first.camera.unproject(depth, 8)[depth[::8, ::8] > 0]
        points = transform(invert(second.world_from_camera) @ first.world_from_camera, points)
        rows, columns, inside = second.camera.locate(points)
        seen = other[rows, columns]
        errors.extend(np.abs(seen - points[:, 2])[inside & (seen > 0)])
    assert len(errors) > 1000
    assert np.median(errors) < 0.05


def test_the_accelerometer_agrees_with_motion_capture():
    assert angle_between_deg(real("tum_fr1_rpy").up_hint, UP) < 5


def test_the_fox_is_ahead_of_every_camera():
    poses = np.array([shot.world_from_camera for shot in real("ngp_fox_transforms").shots])
    to_origin = -poses[:, :3, 3]
    assert len(poses) == 6
    assert max(map(angle_between_deg, poses[:, :3, 2], to_origin)) < 30


def test_phone_photos_come_out_upright():
    photos = {shot.colour.name: shot.colour for shot in real("phone_stills").shots}
    sizes = {name: colour_size(path) for name, path in photos.items()}
    assert sizes["portrait_6.jpg"][0] < sizes["portrait_6.jpg"][1]
    assert sizes == {name: read_colour(path).shape[1::-1] for name, path in photos.items()}
    assert "iphone_13_pro_max.HEIC" in sizes
