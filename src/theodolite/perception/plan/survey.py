"""Makes a scene's floor plan."""

import numpy as np

from theodolite.scene.plan import Plan
from theodolite.scene.store import Draft


def survey(scene: Draft) -> Plan | None:
    """None if the scene has no depth."""
    if not scene.state.cloud:
        return None
    low, high = np.percentile(scene.blobs.array(scene.state.cloud)["xyz"], [1, 99], axis=0)
    return Plan((low + high) / 2, 0.25 * float(np.linalg.norm(high - low)))
