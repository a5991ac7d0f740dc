"""Pi3-MOS's masks of what moves, for a user who has its code and has named its weights."""

import os
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from theodolite.errors import InputError
from theodolite.geometry import Array
from theodolite.perception.cache import remembered
from theodolite.perception.objects.frames import Frames
from theodolite.scene.frames import colour

SETTING = "THEO_PI3_MOS"
MOVING = 0.4  # the probability from which its authors take a pixel to move
FRAMES_AT_ONCE = 16
_MASKS: WeakKeyDictionary[Frames, dict[int, Array]] = WeakKeyDictionary()


def moving_pixels(frames: Frames, number: int) -> Array | None:
    """On the frame's depth grid. None without the model, or with one frame, which cannot show motion."""
    if not os.environ.get(SETTING) or len(frames.numbers) < 2:
        return None
    weights, masks = Path(os.environ[SETTING]).expanduser(), _MASKS.setdefault(frames, {})
    if not weights.is_file():
        message = f"{SETTING} is {weights}, which is not a file."
        raise InputError("no_weights", message, f"Set {SETTING} to the .safetensors file of Pi3-MOS, or unset it.")
    if number not in masks:
        passes = np.array_split(frames.numbers, -(-len(frames.numbers) // FRAMES_AT_ONCE))
        numbers = next(some.tolist() for some in passes if number in some)
        stamp = str(weights.resolve()), weights.stat().st_size, weights.stat().st_mtime_ns
        key = ("Pi3-MOS", *stamp, *(frames.scene.state.frames[n].image for n in numbers))
        for n, chance in zip(numbers, remembered(key, partial(_run, frames, numbers, weights)), strict=True):
            masks[n] = cv2.resize(chance, frames[n].depth.shape[::-1]) > 255 * MOVING
    return masks[number]


def _run(frames: Frames, numbers: list[int], weights: Path) -> list[Array]:
    from theodolite.perception.motion import pi3_mos_network

    frames.progress("Looking for motion with Pi3-MOS")
    return pi3_mos_network.chances(weights, [colour(frames.scene, number) for number in numbers])
