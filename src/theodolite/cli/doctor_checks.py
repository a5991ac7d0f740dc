"""What perception has on this machine. The hub is never asked."""

import os
import shutil
import sys
from importlib.metadata import PackageNotFoundError, version

from huggingface_hub import try_to_load_from_cache

from theodolite.agents.availability import Availability
from theodolite.errors import TheoError
from theodolite.perception.reconstruct.da3 import weights
from theodolite.perception.reconstruct.da3.presets import PRESETS, Preset
from theodolite.perception.segment import detr, sam2

_GEOCALIB = 'pip install "git+https://github.com/cvg/GeoCalib"'
_LATER = "The first use downloads it."
_REINSTALL = "In Theodolite's folder: pip install ."


def perception() -> list[Availability]:
    presets = [_preset(name, preset) for name, preset in PRESETS.items()]
    return [
        package("video", "av", "video files", _REINSTALL),
        package("heic", "pillow-heif", "HEIC photos", _REINSTALL),
        package("sfm", "poselib", "placing photos with no network's weights", _REINSTALL),
        *(found for found in presets if found.available or found.name in ("da3 default", "da3 fast", "da3 paper")),
        package("geocalib", "geocalib", "a second opinion of which way is up in photos", _GEOCALIB),
        _hub_model("detector", detr.REPOSITORY),
        _hub_model("masker", sam2.REPOSITORY),
        _gpu(),
    ]


def package(name: str, distribution: str, purpose: str, hint: str) -> Availability:
    try:
        return Availability(name, True, f"{distribution} {version(distribution)}, for {purpose}.")
    except PackageNotFoundError:
        return Availability(name, False, f"{distribution} is not installed. It is for {purpose}.", hint)


def _preset(name: str, preset: Preset) -> Availability:
    checkpoints = dict.fromkeys([preset.geometry.checkpoint, preset.metric.checkpoint])
    purpose = "for depth from photos and video" + ", non-commercial" * (not preset.commercial)
    if not (missing := [checkpoint for checkpoint in checkpoints if not _has(checkpoint)]):
        return Availability(f"da3 {name}", True, f"{' and '.join(checkpoints)}, {purpose}.")
    hint = " && ".join(f"hf download {weights.PUBLISHER}/{checkpoint}" for checkpoint in missing)
    detail = f"{' and '.join(missing)}, {purpose}: not in the hub's cache or $THEO_WEIGHTS. {_LATER}"
    return Availability(f"da3 {name}", False, detail, hint)


def _has(checkpoint: str) -> bool:
    try:
        return bool(weights.path_of(checkpoint))
    except TheoError:
        return False


def _hub_model(name: str, repository: str) -> Availability:
    if all(isinstance(try_to_load_from_cache(repository, file), str) for file in ("config.json", "model.safetensors")):
        return Availability(name, True, f"{repository}, for finding objects.")
    hint = f"hf download {repository} config.json model.safetensors"
    return Availability(name, False, f"{repository}, for finding objects: not in the hub's cache. {_LATER}", hint)


def _gpu() -> Availability:
    """Loading PyTorch takes seconds, so it is asked only where it might find one."""
    if not (
        os.environ.get("THEO_DEVICE") or sys.platform == "darwin" or any(map(shutil.which, ("nvidia-smi", "rocm-smi")))
    ):
        return Availability("gpu", False, "No GPU's driver was found, so the models run on the CPU.")
    from theodolite.perception.networks import device

    try:
        chosen = device()
    except TheoError as error:
        return Availability("gpu", False, error.message, error.hint)
    hint = (
        "" if chosen.type != "cpu" or os.environ.get("THEO_DEVICE") else "Install a PyTorch that is built for your GPU."
    )
    return Availability("gpu", chosen.type != "cpu", f"The models run on {chosen}.", hint)
