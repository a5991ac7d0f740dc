"""Maps high dynamic range (HLG and PQ, as ITU-R BT.2100 defines them) to what an ordinary screen shows."""

import cv2
import numpy as np

from theodolite.geometry import Array

PQ, HLG = 16, 18  # transfer characteristics, as a stream numbers them

_BT2020 = 9
_WHITE_NITS, _HLG_PEAK_NITS = 203.0, 1000.0
_KNEE = 0.6  # of paper white; what is darker keeps its brightness
_LUMINANCE = np.array([[0.0593, 0.6780, 0.2627]], np.float32)  # here and below, in the order blue, green, red
_TO_BT709 = np.array([[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]], np.float32)


def tone_mapped(signal: Array, transfer: int, primaries: int) -> Array:
    """BGR uint8 in an HDR curve, as ordinary video would have recorded it."""
    light: Array
    levels = np.linspace(0, 1, 256)
    if transfer == PQ:
        root = levels ** (1 / 78.84375)
        nits = 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
        light = cv2.LUT(signal, (nits / _WHITE_NITS).astype(np.float32))
    else:
        scene = np.where(levels <= 0.5, levels**2 / 3, (np.exp((levels - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        light = cv2.LUT(signal, scene.astype(np.float32))
        light = light * cv2.pow(cv2.transform(light, _LUMINANCE), 0.2)[..., None] * (_HLG_PEAK_NITS / _WHITE_NITS)
    if primaries == _BT2020:
        light = np.maximum(cv2.transform(light, _TO_BT709), 0)
    # One gain for the three channels rolls highlights off without changing their hue.
    blue, green, red = cv2.split(light)
    peak = np.maximum(np.maximum(blue, green), np.maximum(red, _KNEE))
    over = peak - _KNEE
    light *= ((_KNEE + over / (1 + over / (1 - _KNEE))) / peak)[..., None]
    return cv2.convertScaleAbs(cv2.pow(light, 1 / 2.2), alpha=255)
