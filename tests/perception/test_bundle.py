import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from theodolite.geometry.poses import rigid, transform
from theodolite.perception.reconstruct.matching import check, epipolar
from theodolite.perception.reconstruct.matching.check import Vote
from theodolite.perception.reconstruct.matching.triangles import false_links
from theodolite.perception.reconstruct.sfm import bundle
from theodolite.perception.reconstruct.sfm.bundle import Model
from theodolite.perception.reconstruct.sfm.lenses import UNKNOWN, Lenses
from theodolite.perception.reconstruct.sfm.sightings import Sightings
from theodolite.perception.reconstruct.sfm.uncertainty import trusts

LENSES = Lenses([], np.zeros(4, int), np.array([UNKNOWN]), np.zeros((1, 4)))


def sighted(spread, zoom=1.2):
    rng = np.random.default_rng(0)
    rotations, centres = Rotation.from_rotvec(rng.normal(0, 0.15, (4, 3))).as_matrix(), rng.normal(0, spread, (4, 3))
    model = Model(
        rotations, centres, np.array([[np.log(zoom), 0, 0, 0]]), rng.uniform(-1, 1, (500, 3)) + np.array([0, 0, 3])
    )
    point, frame = np.divmod(np.arange(2000), 4)
    seen = Sightings(frame, point, np.zeros((2000, 3)), np.full(2000, 0.003), np.zeros(2000))
    local = model.seen_from(seen)
    return model, seen._replace(ray=zoom * local / local[:, 2:] + rng.normal(0, 2e-4, (2000, 3)))


def test_adjustment_finds_the_lens_despite_wrong_matches():
    true, seen = sighted(0.4)
    seen.ray[::17, :2] += 0.1
    start = Model(true.rotations, true.centres + 0.01, np.array([[0.15, 0, 0, 0]]), true.points * 1.01)
    found = bundle.adjust(start, seen, LENSES, 50)
    assert np.exp(found.corrections[0, 0]) == pytest.approx(1.2, rel=0.01)
    assert np.median(np.abs(bundle.errors(found, seen, LENSES)[:, :2])) < 0.2


def test_depth_is_trusted_only_where_the_camera_moved():
    stretches = [trusts(*sighted(spread), LENSES, np.zeros(4))[0].stretch for spread in (0.4, 0.002)]
    assert stretches[0] < 0.05 < 0.5 < stretches[1]


@pytest.mark.parametrize(("relief", "doubtful"), [(0.0, True), (1.0, False)])
def test_matches_on_one_plane_have_a_rival_move(relief, doubtful):
    rng = np.random.default_rng(1)
    points = rng.uniform(-1, 1, (80, 3)) * [0.4, 0.4, relief] + [0, 0, 3]
    points[:, 2] += 0.9 * points[:, 0]
    moved = transform(rigid(Rotation.from_rotvec([0, 0.3, 0]).as_matrix(), np.array([-0.9, 0, 0.5])), points)
    rays = points / points[:, 2:], moved / moved[:, 2:]
    assert (epipolar.rival(epipolar.estimate_move(*rays, 0.002), *rays, 0.002) is not None) == doubtful


def test_one_agreeing_pair_does_not_outvote_several_that_object():
    votes = {(0, 1): Vote(90), (2, 3): Vote(90), (1, 2): Vote(30), (0, 2): Vote(0, 60), (0, 3): Vote(0, 40)}
    assert check.tied(range(5), votes) == [[0, 1], [2, 3], [4]]


def test_a_link_that_is_one_tile_off_is_taken_out():
    links = {(0, 1): (150, 0.1), (1, 2): (140, 0.1), (2, 3): (160, 0.1), (0, 2): (60, 0.22), (1, 3): (50, 0.8)}
    assert false_links(links) == {(1, 3)}
