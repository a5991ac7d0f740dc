"""The largest inputs that are taken. Each is checked from a header, a size or a count, before the work is begun."""

import warnings
from os import PathLike
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from theodolite.errors import InputError

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile


class Limit(NamedTuple):
    most: int
    unit: str
    hint: str

    def check(self, amount: int, holder: object) -> None:
        """`holder` names what has that amount, and opens the message."""
        if amount > self.most:
            raise self.exceeded(holder)

    def exceeded(self, holder: object) -> InputError:
        return InputError("too_large", f"{holder} is over the limit of {self.most:,} {self.unit}.", self.hint)


IMAGE_PIXELS = Limit(256_000_000, "pixels in an image", "Save a smaller copy; 12 megapixels are plenty.")
LARGE_IMAGE = 64_000_000  # pixels. A photo has about 5 of them to a byte, and a decompression bomb has hundreds.
IMAGE_PACKING = Limit(200, "pixels to a byte in an image of over 64 megapixels", IMAGE_PIXELS.hint)
IMAGE_SIDE = Limit(65_000, "pixels along a side", IMAGE_PIXELS.hint)  # JPEG, in which frames are stored, ends at 65,500
IMAGE_BYTES = Limit(1_000_000_000, "bytes in an image file", "Save a copy as JPEG.")
VIDEO_PIXELS = Limit(100_000_000, "pixels in a frame of video", "Export it at 4K or less.")
DEPTH_VIDEO_PIXELS = Limit(20_000_000, "pixels in a frame of a scan's video", "Export the scan again.")
SCAN_SIDE = 8192  # pixels. A scan whose header claims a longer side counts as damaged.
RECORDS = Limit(200_000, "frames or cameras that a .sens file or a COLMAP model lists", "Export a part of it.")
ZIP_MEMBERS = Limit(200_000, "files in a zip", "If you trust it, unpack it and give the capture's folder.")
ZIP_GROWTH = Limit(50, "bytes unpacked to a byte of a zip, after the first 64 MB", ZIP_MEMBERS.hint)
FRAMES = Limit(2_000, "frames in a scene", "Keep fewer, evenly spread: --max-frames 64")
FOLDER_ENTRIES = Limit(100_000, "files in a folder", "Put one capture, or a part of one, in a folder of its own.")
TEXT_BYTES = Limit(256_000_000, "bytes in a text file", "Check that it is the file that you meant.")
LIST_BYTES = Limit(32_000_000, "bytes in a file of boxes or questions", "Check that it is the right file, or split it.")
BOXES = Limit(5_000, "boxes in a file", "Import one room at a time, each into a --scene of its own.")
VALUES = Limit(500, "prompts, names or other values for one flag", "Make several smaller calls.")
CHARACTERS = Limit(100_000, "characters in a question, a value or a line of commands", "Shorten it.")


def open_image(source: PathLike[str] | BinaryIO, formats: tuple[str, ...] | None = None) -> "ImageFile":
    """`Image.open`, with Pillow's limit on pixels raised to ours: its own is less than a phone's largest photo."""
    from PIL import Image

    if Image.MAX_IMAGE_PIXELS and IMAGE_PIXELS.most // 2 > Image.MAX_IMAGE_PIXELS:  # it refuses from twice this
        warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
        Image.MAX_IMAGE_PIXELS = IMAGE_PIXELS.most // 2
    return Image.open(source, formats=formats)
