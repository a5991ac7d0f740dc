"""Laws on random and near-degenerate input, with hand-worked cases, since laws miss a consistent mirror."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import lsq_linear
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from theodolite.geometry import bearings, clouds, polygons, poses
from theodolite.geometry.boxes import Box, nearest_on_boxes, upright_box
from theodolite.geometry.camera import Camera
from theodolite.geometry.depthmap import DepthMap

X, Y, Z = np.eye(3)


@pytest.fixture(params=range(6))
def rng(request):
    return np.random.default_rng(request.param)


def rotation(rng):
    return Rotation.from_quat(rng.normal(size=4)).as_matrix()


def random_box(rng):
    """Often flat, thin or a point, and often parallel or nearly parallel to others."""
    axes = [rotation(rng), np.eye(3), Rotation.from_rotvec(rng.normal(size=3) * 1e-7).as_matrix()][rng.integers(3)]
    return Box(rng.normal(size=3), rng.uniform(0, 2, 3) * (rng.random(3) > 0.2), axes)


def filling(box, rng, count):
    return box.centre + (rng.uniform(-0.5, 0.5, (count, 3)) * box.size) @ box.axes.T


def test_the_conventions():
    assert poses.about_up(np.pi / 2) @ X == approx(Y)
    assert approx(np.array([X, -Z, Y])) == poses.looking(np.zeros(3), Y)[:3, :3].T
    assert poses.levelled(poses.looking(np.zeros(3), -Z, X)[:3, :3])[:, 2] == approx(X)
    assert poses.levelled(poses.looking(np.zeros(3), Z, X)[:3, :3])[:, 2] == approx(-X)
    assert [bearings.bearing_deg(*way) for way in ((1, 1), (0, -1), (-1, -1e-12))] == [45, -90, 180]
    assert [bearings.three_way(angle) for angle in (-135, -134, 134, 135)] == ["back", "left", "right", "back"]
    assert [bearings.SECTORS[bearings.sector(a)] for a in (22, 23, -179)] == ["front", "front-right", "back"]
    assert bearings.margin_deg(-170, (0.0, 180.0)) == 10


def test_poses(rng):
    pose, points, up = poses.rigid(rotation(rng), rng.normal(size=3)), rng.normal(size=(9, 3)), rng.normal(size=3)
    assert poses.transform(poses.invert(pose), poses.transform(pose, points)) == approx(points)
    assert poses.levelling(up) @ poses.unit(up) == approx(Z)
    assert poses.levelled(pose[:3, :3])[:, 1] == approx(-Z)
    made = poses.levelling(up), poses.levelled(pose[:3, :3]), poses.nearest_rotation(rng.normal(size=(3, 3)))
    for axes in made:
        assert (axes.T @ axes, np.linalg.det(axes)) == (approx(np.eye(3)), approx(1))


def test_the_gap_between_boxes_is_what_a_solver_finds(rng):
    for _ in range(60):
        a, b = random_box(rng), random_box(rng)
        on_a, on_b = nearest_on_boxes(a, b)
        edges = np.hstack([a.axes * a.size, -b.axes * b.size])
        best = lsq_linear(edges, b.centre - a.centre, (-0.5, 0.5), method="bvls", tol=1e-14)
        assert np.linalg.norm(on_a - on_b) == approx(np.linalg.norm(best.fun), abs=1e-5)
        assert max(a.distance(on_a), b.distance(on_b)) < 1e-9


def test_a_ray_enters_a_box_where_it_first_touches(rng):
    box, origin = Box(rng.normal(size=3), rng.uniform(0.5, 2, 3), rotation(rng)), 6 * poses.unit(rng.normal(size=3))
    rays = filling(box, rng, 50) - origin
    reach = box.entry(origin, rays)[:, None]
    assert box.distance(origin + reach * rays).max() < 1e-9 < box.distance(origin + 0.999 * reach * rays).min()
    assert np.isinf(box.entry(origin, -rays)).all()
    assert not box.entry(box.centre, rays).any()


def test_the_nearest_pair_is_the_nearest_of_all(rng):
    for _ in range(25):
        boxes = [random_box(rng).moved(poses.rigid(np.eye(3), 40 * X)) for _ in range(2)]
        a, b = (filling(box, rng, rng.choice([1, 30, 700])).astype(np.float32) for box in boxes)
        on_a, on_b = clouds.nearest_pair(a, boxes[0], b, boxes[1])
        assert np.linalg.norm(on_a - on_b) == approx(cdist(a, b).min(), abs=5e-4)
        assert (a == on_a).all(axis=1).any() and (b == on_b).all(axis=1).any()


def test_a_box_is_fitted_to_two_of_its_sides(rng):
    box = Box(rng.normal(size=3), np.array([2, 0.6, 1]), poses.about_up(rng.uniform(0, 7)))
    local = rng.uniform(-0.5, 0.5, (3000, 3))
    local[:2000, 1] = local[2000:, 0] = 0.5
    fitted = upright_box(box.centre + (local * box.size) @ box.axes.T)
    assert (fitted.size, fitted.centre) == (approx(box.size, abs=0.04), approx(box.centre, abs=0.03))


@pytest.mark.parametrize("distortion", [(), (0.1, -0.05, 0.002, -0.001, 0.01)])
def test_a_camera_projects_its_own_rays(rng, distortion):
    camera, pixels = Camera(640, 480, 520, 510, 325, 245, distortion), rng.uniform(0, (640, 480), (50, 2))
    points = camera.rays(pixels) * rng.uniform(0.2, 9, (50, 1))
    assert camera.project(points) == approx(pixels, abs=0.01)
    assert camera.resized(320, 240).project(points) == approx((pixels + 0.5) / 2 - 0.5, abs=0.01)
    assert not camera.locate(-points)[2].any()


def test_a_depth_map_tells_seen_from_hidden_from_empty(rng):
    pose = poses.rigid(rotation(rng), rng.normal(size=3))
    view = DepthMap(np.full((30, 40), 2.0), Camera(40, 30, 30, 30, 19.5, 14.5), pose)
    away = view.sample(10) - view.position
    assert view.sight(view.position + away).visible.all()
    assert view.sight(view.position + 1.2 * away).hidden.all()
    assert view.sight(view.position + 0.8 * away).seen_through.all()


def test_polygons(rng):
    points = rng.normal(size=(20, 2)) + 100
    outline, truth = polygons.hull(points), ConvexHull(points)
    assert polygons.area(outline) == approx(truth.volume)
    assert polygons.smallest_box(outline).distance(np.pad(points, ((0, 0), (0, 1)))).max() < 1e-9
    assert (polygons.filled(outline, 20) @ truth.equations[:, :2].T + truth.equations[:, 2]).max() < 1e-9


def test_thinning_and_grouping(rng):
    points = np.vstack([rng.random((2000, 3)), rng.random((2000, 3)) - 3])
    assert 50 < len(clouds.thinned(points, 0.01, 200)) <= 200
    groups = clouds.clusters(points, 0.25)
    assert len(set(groups[:2000])) == len(set(groups[2000:])) == len(set(groups)) - 1 == 1
    assert clouds.weighted_median(np.array([3.0, 1, 2]), np.array([5, 1, 1])) == 3


@pytest.mark.parametrize(("count", "reach"), [(0, 1.0), (1, 1.0), (5000, 0.2), (5000, 1e4)])
def test_voxel_numbers_rank_the_keys_however_far_the_points_spread(count, reach):
    points = np.random.default_rng(0).uniform(-reach, reach, (count, 3)).repeat(2, axis=0)
    expected = np.unique(clouds.voxel_keys(points, 0.02), return_inverse=True)[1]
    assert np.array_equal(clouds.voxel_numbers(points, 0.02), expected)
