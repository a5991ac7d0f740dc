import gc
import shutil
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from video import encode, panning

from theodolite.capture.discover import read_capture, video_digest
from theodolite.capture.images import colour_size, is_plain, read_colour
from theodolite.errors import TheoError

SIZE = (160, 96)
PATCHES = np.array([[[40, 40, 40], [128, 128, 128], [180, 60, 50], [60, 150, 70], [50, 70, 170], [190, 150, 130]]])


def pan(path, offsets, seed=0, **options):
    return encode(path, panning(offsets, SIZE, seed), **options)


def numbers(capture, rate=30):
    return [round(shot.time_s * rate) for shot in capture.shots]


def first_frame(path):
    return read_colour(read_capture([path], scratch=path.parent).shots[0].colour)


def patches_of(path):
    return first_frame(path)[16::32, 16::32]


def test_frames_span_the_clip_and_show_the_moment_that_they_name(tmp_path):
    capture = read_capture([pan(tmp_path / "walk.mp4", 2 * np.arange(900), bf="2")], scratch=tmp_path / "a" / "b")
    chosen = numbers(capture)
    assert (capture.layout, len(chosen), capture.posed) == ("video", 64, False)
    assert chosen[0] < 14 and chosen[-1] > 885
    assert min(np.diff(chosen)) > 4 and max(np.diff(chosen)) < 28
    for shot, truth in zip(capture.shots, panning(2 * np.array(chosen), SIZE), strict=True):
        assert np.abs(read_colour(shot.colour) - truth.astype(int)).mean() < 10  # a neighbour is off by 20
        assert is_plain(shot.colour) and not Image.open(shot.colour).getexif()
    assert len(list(tmp_path.glob("a/b/*/*.jpg"))) == 64
    assert "Took 64 sharp frames of walk.mp4" in capture.notes[0]


def test_a_turn_gets_more_frames_than_a_pause(tmp_path):
    tremor = np.random.default_rng(0).normal(0, 0.3, 180)
    offsets = np.cumsum([0] * 75 + [8] * 30 + [0] * 75) + tremor
    chosen = np.array(numbers(read_capture([pan(tmp_path / "a.mp4", offsets)], max_frames=16)))
    assert len(chosen) == 16
    assert ((chosen >= 75) & (chosen <= 105)).sum() >= 10


def test_shaken_frames_are_passed_over(tmp_path):
    frames = panning(np.arange(96), SIZE)
    shaken = (frame if k % 4 == 1 else cv2.blur(frame, (7, 1) if k % 2 else (1, 7)) for k, frame in enumerate(frames))
    assert {k % 4 for k in numbers(read_capture([encode(tmp_path / "a.mp4", shaken)], max_frames=12))} == {1}


def test_a_short_clip_gives_few_frames_unless_more_are_asked_for(tmp_path):
    clip = pan(tmp_path / "a.mp4", np.arange(30))
    counts = [len(read_capture([clip], max_frames=most).shots) for most in (None, 1, 2, 100)]
    assert counts == [16, 1, 2, 30]
    assert len(read_capture([pan(tmp_path / "still.mp4", np.zeros(60))]).shots) == 1


@pytest.mark.parametrize(("rate", "offsets"), [(1, [0, 0, 1, 90, 200]), (30, 40 * np.arange(64)), (30, [0])])
def test_frames_that_were_already_chosen_are_all_kept(tmp_path, rate, offsets):
    capture = read_capture([pan(tmp_path / "a.mp4", offsets, rate=rate)])
    assert numbers(capture, rate) == list(range(len(offsets)))


def test_a_slide_that_is_held_is_taken_once(tmp_path):
    capture = read_capture([pan(tmp_path / "a.mp4", np.repeat(150 * np.arange(5), 30))])
    assert [k // 30 for k in numbers(capture)] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.mts"])
def test_times_are_the_real_ones_since_the_start(tmp_path, name):
    times = np.array([0, 0.1, 0.2, 1.5, 1.6, 4.0])
    capture = read_capture([pan(tmp_path / name, 50 * np.arange(6), times=times + 7)])
    assert [shot.time_s for shot in capture.shots] == pytest.approx(times)
    assert len(capture.notes) == 1


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.avi", "libx264"),
        ("a.webm", "libvpx"),
        ("a.mpg", "mpeg2video"),
        ("a.wmv", "wmv2"),
        ("a 100%d:é.MOV", "mpeg4"),
    ],
)
def test_other_containers(tmp_path, name, codec):
    reordered = {"bf": "2"} if codec in ("libx264", "mpeg2video") else {}
    capture = read_capture([pan(tmp_path / name, 10 * np.arange(12), codec=codec, **reordered)])
    assert numbers(capture) == list(range(12))
    assert len(capture.notes) == 1


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_the_display_matrix_is_applied_once(tmp_path, turns, mirrored):
    (stored,) = panning([0], SIZE)
    clip = encode(
        tmp_path / "a.mp4", [stored], prepare=lambda out: out.set_display_rotation(90 * turns, hflip=mirrored)
    )
    shown = np.rot90(stored, turns)[:, :: -1 if mirrored else 1]
    assert np.abs(first_frame(clip) - shown.astype(int)).mean() < 10  # any other way round is off by 40


def test_pixels_are_made_square_and_huge_frames_reduced(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    assert first_frame(pan(tmp_path / "a.mp4", [0], prepare=widen)).shape == (96, 240, 3)
    huge = read_capture([encode(tmp_path / "b.mp4", panning([0], (3840, 1080)))], (3000, 3000, 1919.5, 539.5))
    camera = huge.shots[0].camera
    assert colour_size(huge.shots[0].colour) == (camera.width, camera.height) == (1920, 540)
    assert (camera.fx, camera.cx) == pytest.approx((1500, 959.5))


def write_signal(path, signal, *, bits, red, blue, matrix, full=False, transfer=1, primaries=1):
    """Writes R'G'B' in 0..1 as Y'CbCr, with the weights of red and blue given, so as not to rely on the library."""
    signal = np.kron(signal, np.ones((32, 32, 1)))
    luma = signal @ [red, 1 - red - blue, blue]
    chroma = (signal[..., 2] - luma) / (2 - 2 * blue), (signal[..., 0] - luma) / (2 - 2 * red)
    planes = [255 * luma if full else 16 + 219 * luma, *(128 + (255 if full else 224) * c[::2, ::2] for c in chroma)]
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 30, options={"qp": "1"})
        codec = stream.codec_context
        codec.height, codec.width, codec.pix_fmt = *luma.shape, "yuv420p" if bits == 8 else "yuv420p10le"
        frame = av.VideoFrame(codec.width, codec.height, codec.pix_fmt)
        for tagged in (codec, frame):
            tagged.colorspace, tagged.color_range = matrix, 2 if full else 1
            tagged.color_trc, tagged.color_primaries = transfer, primaries
        for plane, values in zip(frame.planes, planes, strict=True):
            rows = np.frombuffer(plane, np.uint8 if bits == 8 else np.uint16).reshape(plane.height, -1)
            rows[:, : plane.width] = np.rint(values * 2 ** (bits - 8))
        container.mux(stream.encode(frame) + stream.encode())
    return path


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(("matrix", "red", "blue"), [(1, 0.2126, 0.0722), (6, 0.299, 0.114)])
def test_colours_follow_the_matrix_and_range(tmp_path, matrix, red, blue, full):
    clip = write_signal(tmp_path / "a.mp4", PATCHES / 255, bits=8, red=red, blue=blue, matrix=matrix, full=full)
    assert np.abs(patches_of(clip) - PATCHES).max() <= 4


@pytest.mark.parametrize("transfer", [16, 18])
def test_hdr_looks_like_its_ordinary_twin(tmp_path, transfer):
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    nits = 203 * (PATCHES / 255) ** 2.2 @ to_bt2020.T
    if transfer == 16:
        power = (nits / 10000) ** (2610 / 16384)
        signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    else:
        scene = nits / 1000 * (nits / 1000 @ [0.2627, 0.6780, 0.0593])[..., None] ** (-0.2 / 1.2)
        bright = 0.17883277 * np.log(np.maximum(12 * scene, 1) - 0.28466892) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)
    tags = {"matrix": 9, "transfer": transfer, "primaries": 9}
    clip = write_signal(tmp_path / "a.mov", signal, bits=10, red=0.2627, blue=0.0593, **tags)
    assert np.abs(255 * signal - PATCHES).max() > 30
    assert np.abs(patches_of(clip) - PATCHES).max() <= 8


def test_clips_and_photos_keep_their_order_and_share_the_frames(write):
    long, short = pan(write.path("z.mp4"), 6 * np.arange(120)), pan(write.path("clips/a.mp4"), 6 * np.arange(40), 1)
    photo = write.colour("photos/p.jpg", SIZE)
    shutil.copy(short, photo.with_suffix(".mov"))  # a Live Photo
    capture = read_capture([long, photo.parent, short.parent, long], max_frames=21)
    assert [shot.clip.path if shot.clip else shot.colour for shot in capture.shots] == [long] * 15 + [photo] + [
        short
    ] * 5
    assert len({shot.lens for shot in capture.shots}) == 3
    assert (capture.layout, capture.shots[15].time_s) == ("photos and video", None)
    assert "p.mov" in capture.notes[0]


def test_the_same_video_gives_the_same_files_and_digest(write):
    clip = pan(write.path("a.mp4"), 3 * np.arange(40))
    copy = shutil.copy(clip, write.path("other/b.mp4"))
    first, second = read_capture([clip]), read_capture([copy])
    assert [shot.colour.read_bytes() for shot in first.shots] == [shot.colour.read_bytes() for shot in second.shots]
    assert video_digest([clip], None, None) == video_digest([copy.parent], None, None) != video_digest([clip], None, 8)
    assert video_digest([clip], None, None) != video_digest([pan(copy, [0])], None, None)
    assert video_digest([write.colour("p.jpg")], None, None) is video_digest([write.redwood()], None, None) is None


def test_frames_last_as_long_as_their_shots(tmp_path):
    shot = read_capture([pan(tmp_path / "a.mp4", [0])]).shots[0]
    path = shot.colour
    assert path.exists()
    del shot
    gc.collect()
    assert not path.exists()


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_truncated_clip_gives_what_decodes_and_says_so(tmp_path, name):
    clip = pan(tmp_path / name, 3 * np.arange(120), g="10")
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
    capture = read_capture([clip])
    assert 1.5 < capture.shots[-1].time_s < 2.3
    assert f"{name} is damaged or cut short" in capture.notes[-1]


def test_files_without_a_moving_picture_are_named(write, refusal):
    good, headless = pan(write.path("good.mp4"), [0]), pan(write.path("headless.mov"), np.arange(9))
    headless.write_bytes(headless.read_bytes()[:2000])
    playlist = write.text("list.mp4", "ffconcat version 1.0\nfile good.mp4\n")
    with av.open(str(song := write.path("song.mp4")), "w") as container:
        sound, cover = container.add_stream("aac", 8000), container.add_stream("mjpeg")
        cover.codec_context.pix_fmt, cover.disposition = "yuvj420p", av.stream.Disposition.attached_pic.value
        container.mux(cover.encode(av.VideoFrame(640, 480, "yuvj420p")) + cover.encode())
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 2048), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux(sound.encode(silence) + sound.encode())
    for path in (headless, playlist, song, write.text("empty.mkv", "")):
        error = refusal(good, path)
        assert (error.code, str(path) in error.message) == ("bad_video", True)
    assert "sound but no moving picture" in refusal(song).message


def test_a_scratch_folder_that_cannot_be_made_is_not_blamed_on_the_video(write):
    with pytest.raises(TheoError, match="cannot be written"):
        read_capture([pan(write.path("a.mp4"), [0])], scratch=write.text("file", "") / "inner")


def test_a_phone_clip(test_data):
    capture = read_capture([test_data / "captures" / "iphone6_walk_video"])
    assert 12 <= len(capture.shots) <= 24
    assert capture.shots[-1].time_s - capture.shots[0].time_s > 1.2
    assert colour_size(capture.shots[0].colour) == (1920, 1080)


def test_motion_is_still_measured_after_a_black_opening(tmp_path):
    frames = [np.zeros((96, 160, 3), np.uint8)] * 5 + [*panning(np.cumsum([0.2] * 60 + [8] * 20), SIZE)]
    chosen = np.array(numbers(read_capture([encode(tmp_path / "a.mp4", frames)], max_frames=10)))
    assert chosen.min() >= 5
    assert (chosen >= 65).sum() >= 6
