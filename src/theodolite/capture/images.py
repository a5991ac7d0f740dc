"""Decodes colour and depth images. Pillow's decoders release the GIL, so a thread pool scales."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from theodolite import limits
from theodolite.capture.exif import describe_lens
from theodolite.errors import InputError
from theodolite.geometry import Array

pillow_heif.register_heif_opener()

# A photo's ending often names the wrong one of these. Pillow knows more, and would hand PostScript to another program.
_FORMATS = ("JPEG", "PNG", "AVIF", "HEIF", "WEBP", "TIFF", "BMP", "PPM", "GIF")
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_LAST_BYTES = {"JPEG": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82"}
_PNG_BIT_DEPTH = 24  # offset in the file
_NO_READING = 65535


def read_colour(path: Path) -> Array:
    """Upright RGB uint8 of shape (rows, columns, 3). What is transparent becomes white."""
    with _opened(path) as image:
        turn = _TO_UPRIGHT.get(_orientation(image))
        rgb = _as_rgb(image)
        return np.array(rgb if turn is None else rgb.transpose(turn))


def colour_size(path: Path) -> tuple[int, int]:
    """The upright (width, height), from the header alone."""
    with _opened(path) as image:
        return (image.height, image.width) if _orientation(image) >= 5 else image.size


def orientation(path: Path) -> int:
    """The EXIF orientation that `read_colour` applies; 1 where the pixels are stored upright."""
    with _opened(path) as image:
        return _orientation(image)


def exif_lens(path: Path) -> tuple[str, float | None]:
    """A name for the camera and its zoom, or "", and the focal length in lengths of the longer side, or None."""
    with _opened(path) as image:
        try:
            main = Image.Image.getexif(image)
            return describe_lens(dict(main) | main.get_ifd(ExifTags.IFD.Exif), image.size)
        except Exception:  # Pillow meets broken tags with errors of any kind, and the picture is none the worse
            return "", None


def depth_size(path: Path) -> tuple[int, int]:
    """The (width, height) of a depth image, from the header alone."""
    with _opened(path) as image:
        _require_16_bits(image, path)
        return image.size


def read_depth(path: Path, units_per_m: float) -> Array:
    """Float32 metres, 0 where the sensor had no reading."""
    with _opened(path) as image:
        _require_16_bits(image, path)
        counts = _pgm_counts(image, path) if image.format == "PPM" else np.asarray(image)
    metres = counts.astype(np.float32)
    metres /= units_per_m
    metres[(counts == _NO_READING) | (counts < 0)] = 0
    return metres


def is_plain(path: Path) -> bool:
    """Whether the file can stand in for `read_colour`'s pixels: a whole, upright, 8-bit RGB JPEG or PNG.

    A photo that records where it was taken is not plain, so that a copy does not pass the location on.
    """
    with _opened(path) as image:
        if image.format not in _LAST_BYTES or image.mode != "RGB" or _orientation(image) != 1:
            return False
        if image.has_transparency_data or getattr(image, "is_animated", False):
            return False
        if (tags := _tags(image)) is None or ExifTags.IFD.GPSInfo in tags:
            return False
        data = path.read_bytes()
        if image.format == "PNG":
            # Decoders disagree on whether EXIF that follows the pixels counts.
            late_exif = "exif" not in image.info and b"eXIf" in data
            if late_exif or data[_PNG_BIT_DEPTH] != 8:
                return False
        return data.endswith(_LAST_BYTES[image.format])


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    try:
        limits.IMAGE_BYTES.check(size := path.stat().st_size, path)
        with limits.open_image(path, _FORMATS) as image:
            limits.IMAGE_PIXELS.check(pixels := image.width * image.height, path)
            limits.IMAGE_PACKING.check(pixels // size if pixels > limits.LARGE_IMAGE else 0, path)
            limits.IMAGE_SIDE.check(max(image.size), path)
            yield image
    except Image.DecompressionBombError:
        raise limits.IMAGE_PIXELS.exceeded(path) from None
    except FileNotFoundError:
        raise InputError("missing_file", f"{path} does not exist.", "Restore the file.") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each of Pillow's decoders has its own
        cause = "it is empty or in no known format" if isinstance(error, UnidentifiedImageError) else str(error)
        raise InputError(
            "bad_image",
            f"{path} cannot be read as an image: {cause.strip().rstrip('.')}.",
            "Copy the file from its source again, or remove that frame.",
        ) from error


def _orientation(image: Image.Image) -> int:
    if image.format in ("HEIF", "TIFF"):  # their decoders turn the picture themselves
        return 1
    tag = (_tags(image) or {}).get(ExifTags.Base.Orientation)
    return int(tag) if tag is not None and tag in _TO_UPRIGHT else 1


def _tags(image: Image.Image) -> dict[int, Any] | None:
    """Those that bear on the pixels and on privacy. None if they are broken, which viewers overlook too."""
    try:
        exif = Image.Image.getexif(image)  # the PNG method would decode every pixel, to look for tags after them
        return {tag: exif[tag] for tag in (ExifTags.Base.Orientation, ExifTags.IFD.GPSInfo) if tag in exif}
    except Exception:
        return None


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        image = Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    if image.mode == "F":  # which runs to 1 or to 255
        levels = np.nan_to_num(np.asarray(image), posinf=0).clip(0, 255)
        image = Image.fromarray(np.rint(levels * (255 if levels.max() <= 1 else 1)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _require_16_bits(image: Image.Image, path: Path) -> None:
    if image.mode.startswith("I"):
        return
    causes = {"F": "holds floating-point values", "L": "has 8 bits a pixel, too few for distances"}
    raise InputError(
        "bad_depth",
        f"The depth image {path} {causes.get(image.mode, 'has colour channels, as a colourised preview does')}.",
        "Export the sensor's raw depth as single-channel 16-bit PNG.",
    )


def _pgm_counts(image: ImageFile.ImageFile, path: Path) -> Array:
    """The samples as stored. Pillow would stretch them by the header's maximum, which changes distances."""
    tile = image.tile[0]
    body = path.read_bytes()[tile.offset :]
    if tile.codec_name == "ppm_plain":
        counts = np.array(body.split(), np.int64)
    else:
        counts = np.frombuffer(body, ">u2", count=len(body) // 2)
    if counts.size < image.width * image.height:
        raise ValueError("image file is truncated")
    return counts[: image.width * image.height].reshape(image.height, image.width)
