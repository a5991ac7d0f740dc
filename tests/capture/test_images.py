import numpy as np
import pytest
from PIL import ExifTags, Image

from theodolite.capture.images import colour_size, is_plain, read_colour, read_depth
from theodolite.errors import InputError

UPRIGHT = np.kron([[[250, 0, 0], [0, 0, 250]], [[0, 250, 0], [0, 0, 0]]], np.ones((32, 48, 1))).astype(np.uint8)
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.swapaxes(0, 1),
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(UPRIGHT, -1),
}


@pytest.mark.parametrize("ending", ["jpg", "png", "tiff", "webp", "heic", "avif"])
@pytest.mark.parametrize("tag", STORED)
def test_orientation_is_applied_once(tmp_path, tag, ending):
    path, exif = tmp_path / f"photo.{ending}", Image.Exif()
    exif[ExifTags.Base.Orientation] = tag
    Image.fromarray(STORED[tag]).save(path, exif=exif.tobytes())
    assert colour_size(path) == (96, 64)
    assert np.abs(read_colour(path).astype(int) - UPRIGHT).mean() < 8
    assert is_plain(path) == (tag == 1 and ending in ("jpg", "png"))


@pytest.mark.parametrize(
    ("mode", "value", "rgb"), [("L", 7, [7] * 3), ("I;16", 0x8000, [128] * 3), ("RGBA", (9, 9, 9, 0), [255] * 3)]
)
def test_other_modes_become_rgb(tmp_path, mode, value, rgb):
    path = tmp_path / "photo.png"
    Image.new(mode, (1, 1), value).save(path)
    assert read_colour(path).tolist() == [[rgb]]
    assert not is_plain(path)


def test_a_photo_with_a_location_is_not_plain(tmp_path):
    path, exif = tmp_path / "photo.jpg", Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    Image.fromarray(UPRIGHT).save(path, exif=exif)
    assert not is_plain(path)


@pytest.mark.parametrize("ending", ["png", "pgm"])
def test_depth_is_metres_with_both_marks_of_no_reading_at_zero(tmp_path, ending):
    path = tmp_path / f"depth.{ending}"
    Image.fromarray(np.array([[0, 2500, 40000, 65535]], np.uint16)).save(path)
    depth = read_depth(path, 5000)
    assert depth.dtype == np.float32
    assert depth.tolist() == [[0, 0.5, 8, 0]]


@pytest.mark.parametrize("content", [b"P5 2 1 4000\n\x03\xe8\x07\xd0", b"P2\n2 1\n4000\n1000 2000\n"])
def test_a_pgm_is_not_stretched_to_its_stated_maximum(tmp_path, content):
    path = tmp_path / "depth.pgm"
    path.write_bytes(content)
    assert read_depth(path, 1000).tolist() == [[1, 2]]


@pytest.mark.parametrize(("mode", "words"), [("L", "8 bits"), ("RGB", "colour channels"), ("F", "floating-point")])
def test_depth_of_another_kind_is_refused(tmp_path, mode, words):
    path = tmp_path / "depth.tiff"
    Image.new(mode, (2, 2)).save(path)
    with pytest.raises(InputError, match=words):
        read_depth(path, 1000)


@pytest.mark.parametrize("name", ["photo.jpg", "photo.png", "photo.heic", "depth.png", "depth.pgm"])
@pytest.mark.parametrize("kept", [0, 0.6])
def test_a_cut_off_image_is_named(tmp_path, name, kept):
    path, is_depth = tmp_path / name, name.startswith("depth")
    Image.fromarray(UPRIGHT[..., 0].astype(np.uint16) if is_depth else UPRIGHT).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=name):
        read_depth(path, 1000) if is_depth else read_colour(path)
