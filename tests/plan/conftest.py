import numpy as np
import pytest
from rooms import PLASTER, scanned, walls_along

from theodolite.synthetic.model import Room
from theodolite.synthetic.parts import box
from theodolite.synthetic.walk import held


@pytest.fixture(scope="session")
def scan(tmp_path_factory):
    """Scans a 2.5 m high room whose walls run to the right of these lines, turning on each spot (x, y)."""

    def make(lines, spots, extra=(), headings=range(0, 360, 30), dips=(20,)):
        slabs = [box((0, 0, z), (30, 30, 0.1), PLASTER) for z in (-0.05, 2.55)]
        shell = (*slabs, *(part for line in lines for part in walls_along(line, 0, 2.5)), *extra)
        rng = np.random.default_rng(0)
        cameras = [
            held((*(spot + rng.normal(0, 0.05, 2)), 1.5), heading, dips[i % len(dips)], 0)
            for spot in np.array(spots)
            for i, heading in enumerate(headings)
        ]
        return scanned(Room((6, 5), 2.5, [], cameras, shell), tmp_path_factory.mktemp("room"), 0, width=200)

    return make
