"""Lists a capture's files and pairs colour with depth, by name alone."""

import os
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from theodolite import limits
from theodolite.errors import InputError

IMAGE_ENDINGS = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".heic", ".heif", ".hif", ".avif", ".webp"}
    | {".bmp", ".tif", ".tiff", ".ppm", ".pgm"}
)
VIDEO_ENDINGS = frozenset(
    {".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".3gp", ".wmv", ".ogv"}
)
_COLOUR_FOLDERS = ("image", "images", "color", "colour", "rgb")
_DIGITS = re.compile(r"(\d+)")


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts f2 before f10."""
    return [int(part) if k % 2 else part for k, part in enumerate(_DIGITS.split(name.casefold()))], name


def names_in(folder: Path) -> list[str]:
    """What a folder holds, in no order and without hidden files."""
    try:
        with os.scandir(folder) as found:
            names = [entry.name for entry in islice(found, limits.FOLDER_ENTRIES.most + 1)]
    except OSError as error:
        raise InputError("unreadable", f"{folder} cannot be listed: {error.strerror}.", "Check the folder.") from error
    limits.FOLDER_ENTRIES.check(len(names), folder)
    return [name for name in names if not name.startswith(".")]


def entries(folder: Path) -> list[Path]:
    return [folder / name for name in sorted(names_in(folder), key=natural_key)]


def subfolders(folder: Path) -> list[Path]:
    """The visible folders inside, in natural order; none if the folder cannot be listed."""
    names = next(os.walk(folder), ("", [], []))[1]
    return [folder / name for name in sorted(names, key=natural_key) if not name.startswith((".", "__MACOSX"))]


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_ENDINGS and not path.name.startswith("._")


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_ENDINGS and not path.name.startswith("._") and not path.is_dir()


def colour_folder(folder: Path) -> Path | None:
    """A folder of the usual name, or the only one named like Redwood's download, livingroom1-color."""
    usual = [folder / name for name in _COLOUR_FOLDERS if (folder / name).is_dir()]
    found = usual[:1] or list(folder.glob("*-color/"))
    return found[0] if len(found) == 1 else None


def has_colour_and_depth(folder: Path) -> bool:
    return _frame_folders(folder) is not None


def frame_number(path: Path) -> int | None:
    digits = _DIGITS.findall(path.stem)
    return int(digits[-1]) if digits else None


def paired_frames(folder: Path) -> tuple[list[tuple[Path, Path]], tuple[str, ...]]:
    """(colour, depth) of each frame in natural order, and notes."""
    colours_at, depths_at = _frame_folders(folder) or (folder / "color", folder / "depth")
    colours, depths = _by_frame(colours_at), _by_frame(depths_at)
    if len(colours) == len(depths) > 1 and colours.keys().isdisjoint(depths):
        note = "The colour and depth images share no frame numbers, so they were paired in name order."
        return list(zip(colours.values(), depths.values(), strict=True)), (note,)
    for present, others, at, kind in ((colours, depths, depths_at, "depth"), (depths, colours, colours_at, "colour")):
        for key, path in present.items():
            if key not in others:
                raise missing(at / (path.stem + next(iter(others.values())).suffix), f"the {kind} image for {path}")
    return [(path, depths[key]) for key, path in colours.items()], ()


def missing(path: Path, role: str) -> InputError:
    return InputError("missing_file", f"{path}, {role}, is missing.", "Restore it, or remove the rest of that frame.")


def listed(names: Sequence[str]) -> str:
    """A few of the names, for a sentence."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _frame_folders(folder: Path) -> tuple[Path, Path] | None:
    colours = colour_folder(folder)
    if colours is None:
        return None
    scene = colours.name.removesuffix("-color")
    names = ("depth", f"{scene}-depth-clean", f"{scene}-depth-simulated")
    return next(((colours, folder / name) for name in names if (folder / name).is_dir()), None)


def _by_frame(folder: Path) -> dict[object, Path]:
    """Images keyed by the numbers in their names, so that rgb_007.jpg meets depth_7.png."""
    frames: dict[object, Path] = {}
    for path in filter(is_image, entries(folder)):
        stem = path.stem
        first = frames.setdefault(tuple(map(int, _DIGITS.findall(stem))) or stem, path)
        if first is not path:
            raise InputError("ambiguous_capture", f"{first} and {path} are the same frame.", "Remove one of them.")
    if not frames:
        raise InputError("no_frames", f"{folder} holds no images.", "Put the frames there as PNG or JPEG files.")
    return frames
