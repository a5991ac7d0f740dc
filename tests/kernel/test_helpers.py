"""The kernel's geometry, on cases worked by hand."""

import numpy as np
import pytest
from toolkit import stage

from theodolite.agents.harnesses.kernel.inside.helpers import Geometry

geometry = Geometry()


@pytest.mark.parametrize(("target", "angle"), [((2, 2, 9), 45), ((-2, 0, 0), -90), ((0, -1, 0), 180)])
def test_a_bearing_is_positive_to_the_right(target, angle):
    assert geometry.bearing((0, 0, 0), (0, 3, 1), target) == angle


def test_sets_of_points_with_holes_in_them():
    sofa, tv = (stage.surface(stage.boxes()[name], 21) for name in ("sofa_1", "tv_1"))
    holed = np.vstack([sofa, [np.nan] * 3])
    assert geometry.distance(holed, tv) == pytest.approx(np.hypot(2.55, 0.4), abs=1e-4)
    assert geometry.distance((0, 0, 0), (3, 4, 0)) == 5 and geometry.angle((1, 0, 0), (0, 2, 0)) == 90
    assert geometry.box(holed).size == pytest.approx([2, 0.8, 0.8], abs=0.01)
    assert geometry.to_camera(stage.POSES[0], (1, 0, 1)) == pytest.approx([1, 0.5, 4])
    with pytest.raises(ValueError, match="no point with depth"):
        geometry.centre(holed[-1:])


def test_a_plane_ignores_what_stands_on_it():
    points = np.random.default_rng(1).uniform(0, 1, (900, 3))
    points[:500, 2] = 0.3
    on, normal = geometry.plane(points)
    assert (on[2], *normal) == pytest.approx([0.3, 0, 0, 1], abs=0.005)
