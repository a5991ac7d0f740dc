"""Which of the network's depths lie on a surface."""

import cv2
import numpy as np

from theodolite.geometry import Array

LEAST_CONFIDENCE = 0.1  # as a share of the picture's upper quartile, both counted from 1
STEEPEST = 10.0  # the tangent of the angle, 84 degrees, beyond which a slope is taken for the smear of an edge


def trusted(depth: Array, confidence: Array, focal: float) -> Array:
    """The depth, with 0 where the network is unsure and where it slides from a near thing to what lies behind."""
    sure = confidence - 1 >= LEAST_CONFIDENCE * (np.quantile(confidence[::4, ::4], 0.75) - 1)
    logs = np.log(depth.clip(1e-6, 1e6))
    slope = cv2.magnitude(cv2.Sobel(logs, cv2.CV_32F, 1, 0), cv2.Sobel(logs, cv2.CV_32F, 0, 1)) * (focal / 8)
    smeared = cv2.dilate((slope > STEEPEST).view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    return np.where(sure & (smeared == 0) & np.isfinite(depth), depth, np.float32(0))


def typical(depth: Array) -> float:
    """The median of what is known, or 0."""
    known = depth[::4, ::4][depth[::4, ::4] > 0]
    return float(np.median(known)) if known.size else 0.0


def skylike_share(picture: Array, depth: Array) -> float:
    """How much of the picture is given a far depth, and is bright and white or blue."""
    colours = picture.astype(np.int16)
    if not depth.any():
        return 0.0
    far = depth > 3 * np.quantile(depth[depth > 0], 0.1)
    return float(np.mean(far & (colours[..., 2] > 150) & (colours[..., 2] >= colours[..., 0] - 10)))
