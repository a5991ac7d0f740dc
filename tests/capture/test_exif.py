import pytest
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

from theodolite.capture.discover import read_capture

PHONE = {"FocalLength": IFDRational(57, 10), "FocalLengthIn35mmFilm": 26}


@pytest.fixture
def shot(tmp_path):
    def read(size=(40, 30), model="Phone", **tags):
        exif = Image.Exif()
        exif[ExifTags.Base.Model] = model
        exif.get_ifd(ExifTags.IFD.Exif).update({ExifTags.Base[name]: value for name, value in tags.items()})
        Image.new("RGB", size).save(tmp_path / "a.jpg", exif=exif)
        return read_capture([tmp_path / "a.jpg"]).shots[0]

    return read


def test_the_equivalent_focal_length_is_on_the_diagonal(shot):
    assert shot((36, 24), FocalLengthIn35mmFilm=36).focal_hint == pytest.approx(1)
    assert shot((40, 30), **PHONE).focal_hint == shot((30, 40), **PHONE).focal_hint == pytest.approx(0.7512, abs=1e-4)


def test_no_hint_is_better_than_a_wrong_one(shot):
    doubtful = [
        shot(FocalLength=IFDRational(0, 0)),
        shot(FocalLengthIn35mmFilm=0),
        shot(FocalLengthIn35mmFilm=4),
        shot((120, 30), **PHONE),
        shot(**PHONE, DigitalZoomRatio=2),
    ]
    assert [each.focal_hint for each in doubtful] == [None] * 5


def test_a_lens_is_shared_only_at_the_same_zoom(shot):
    usual = shot(**PHONE).lens
    assert usual == shot(**PHONE, DigitalZoomRatio=1).lens == shot(**PHONE, DigitalZoomRatio=IFDRational(0, 0)).lens
    others = [shot(**PHONE, DigitalZoomRatio=2), shot(model="Other", **PHONE), shot(FocalLength=9)]
    assert len({"", usual, *(other.lens for other in others)}) == 5
    assert shot().lens == ""
