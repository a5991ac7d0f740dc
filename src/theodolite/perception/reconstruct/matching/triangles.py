"""Finds links that match one repeat of a pattern, such as floor boards, with another.

Such a link fits a move perfectly, but the move is far longer than two other links through a third frame allow.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

MOST_EXCESS, ALLOWANCE = 1.7, np.radians(5)  # links may rest on nearer and farther things


def false_links(links: Mapping[tuple[int, int], tuple[int, float]]) -> set[tuple[int, int]]:
    """From each link's number of matches and its parallax."""
    of: defaultdict[int, dict[int, tuple[int, float]]] = defaultdict(dict)
    for (i, j), link in links.items():
        of[i][j] = of[j][i] = link
    return {
        (i, j)
        for (i, j), (count, parallax) in links.items()
        for k in of[i].keys() & of[j].keys()
        if min(of[i][k][0], of[j][k][0]) > count / 2
        and parallax > MOST_EXCESS * (of[i][k][1] + of[j][k][1]) + ALLOWANCE
    }
