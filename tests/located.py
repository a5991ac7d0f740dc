"""Photos whose metadata says where they were taken, and by whom."""

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

SECRET = "Larkspur"


def write_photos(folder):
    folder.mkdir()
    exif = Image.Exif()
    exif[Base.Artist] = exif[Base.Model] = SECRET
    exif.get_ifd(IFD.GPSInfo).update({GPS.GPSLatitude: (51.0, 28.0, 40.0), GPS.GPSAreaInformation: SECRET.encode()})
    Image.new("RGB", (96, 64), "teal").save(folder / "0.jpg", exif=exif, comment=SECRET, xmp=SECRET.encode())
    assert SECRET.encode() in (folder / "0.jpg").read_bytes()
    return folder
