"""What perception has on this machine. The hub is never asked."""

import os
from importlib.metadata import PackageNotFoundError, version

from theodolite.agents.availability import Availability
from theodolite.errors import TheoError
from theodolite.perception import hub
from theodolite.perception.reconstruct.da3 import weights
from theodolite.perception.reconstruct.da3.presets import PRESETS, Preset
from theodolite.perception.segment import choice, sam2

_GEOCALIB = 'pip install "git+https://github.com/cvg/GeoCalib"'
_LATER = "The first use downloads it."
_REINSTALL = "In Theodolite's folder: pip install ."


def perception() -> list[Availability]:
    presets = [_preset(name, preset) for name, preset in PRESETS.items()]
    gpu = _gpu()
    return [
        package("video", "av", "video files", _REINSTALL),
        package("heic", "pillow-heif", "HEIC photos", _REINSTALL),
        package("sfm", "poselib", "placing photos with no network's weights", _REINSTALL),
        *(found for found in presets if found.available or found.name in ("da3 default", "da3 fast", "da3 paper")),
        package("geocalib", "geocalib", "a second opinion of which way is up in photos", _GEOCALIB),
        *_detectors(gpu.available),
        _hub_model("masker", sam2.REPOSITORY, "for masks"),
        gpu,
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


def _detectors(has_gpu: bool) -> list[Availability]:
    """The one that is active, and the better ones that are not."""
    try:
        named = choice.named()
    except TheoError as error:
        return [Availability("detector", False, error.message, error.hint)]
    usable = [option for option in choice.BEST_FIRST.values() if has_gpu or option != choice.SAM3]
    active = named or next((option for option in usable if hub.find(option.repository)), choice.DETR)
    purpose = f"for {'any word' if active.any_word else 'the 80 kinds of thing in COCO'}"
    found = [_hub_model("detector", active.repository, purpose + ", chosen by THEO_DETECTOR" * bool(named))]
    for option in choice.BEST_FIRST.values():
        if not named and choice.is_better(option, active):
            found.append(_passed_over(option, option in usable))
    return found


def _passed_over(option: choice.Option, usable: bool) -> Availability:
    what, hint = f"{option.repository}, a better detector, for any word", _download(option.repository)
    if not usable:
        return Availability(option.name, False, f"{what}: it needs a GPU.")
    if option == choice.SAM3:
        hint = f"Ask for access at https://huggingface.co/{option.repository}, then: hf auth login && {hint}"
    cause = hub.refusal(option.repository)
    state = f"at the last try, {cause}." if cause else "not in the hub's cache. The next search tries to download it."
    return Availability(option.name, False, f"{what}: {state}", hint)


def _hub_model(name: str, repository: str, purpose: str) -> Availability:
    if hub.find(repository):
        return Availability(name, True, f"{repository}, {purpose}.")
    detail = f"{repository}, {purpose}: not in the hub's cache. {_LATER}"
    return Availability(name, False, detail, _download(repository))


def _download(repository: str) -> str:
    return f'hf download {repository} --exclude "*.bin" --exclude "*.pt"'  # the same weights in other forms


def _gpu() -> Availability:
    """Loading PyTorch takes seconds, so it is asked only where it might find one."""
    if not (os.environ.get("THEO_DEVICE") or choice.may_have_gpu()):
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
