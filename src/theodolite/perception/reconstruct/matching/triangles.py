"""Finds links that match one repeat of a pattern, such as floor tiles, with another.

Such a link fits a move perfectly. But round a triangle of frames, its points come back to other places than they left.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from theodolite.geometry import Array

FEWEST_ASTRAY = 6
SAME_PLACE = 4.0  # pixels


def false_links(matches: Mapping[tuple[int, int], Array], pixels: Sequence[Array]) -> set[tuple[int, int]]:
    """Takes out the worst link at a time, since it also spoils the triangles of sound ones."""
    leads: defaultdict[int, dict[int, Array]] = defaultdict(dict)  # [i][j]: for each point of i, its row in j or -1
    for pair, rows in matches.items():
        for (i, j), (start, end) in ((pair, rows.T), (pair[::-1], rows.T[::-1])):
            leads[i][j] = np.full(len(pixels[i]) + 1, -1)
            leads[i][j][start] = end
    triangles = {}
    for i, j in matches:
        for k in (k for k in leads[i].keys() & leads[j].keys() if k > j):
            counts = np.zeros(2)
            for a, b, c in ((i, j, k), (j, k, i), (k, i, j)):
                direct, round_about = leads[a][c], leads[b][c][leads[a][b]]
                both = (direct >= 0) & (round_about >= 0)
                apart = np.linalg.norm(pixels[c][direct[both]] - pixels[c][round_about[both]], axis=1) > SAME_PLACE
                counts += np.bincount(apart, minlength=2)
            triangles[(i, j), (j, k), (i, k)] = counts

    false: set[tuple[int, int]] = set()
    while True:
        tally: defaultdict[tuple[int, int], Array] = defaultdict(lambda: np.zeros(2))
        for sides, counts in triangles.items():
            for side in sides if false.isdisjoint(sides) else ():
                tally[side] += counts
        bad = [
            (astray / (home + astray), -len(matches[side]), side)
            for side, (home, astray) in tally.items()
            if astray >= max(FEWEST_ASTRAY, home)
        ]
        if not bad:
            return false
        false.add(max(bad)[2])
