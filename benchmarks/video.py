"""Measures the reading of video: peak memory against a clip's length, speed, and the tracks between chosen frames.

    python benchmarks/video.py memory
    python benchmarks/video.py speed CLIP [--seconds S]   (the clip is repeated to that length)
    python benchmarks/video.py tracks [CLIP ...] [--rooms N] [--keep DIR]

Tracks are compared with the exact geometry of rendered rooms. A given clip has none, so its tracks are compared with
a fundamental matrix fitted to them, which flatters.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np

from theodolite.capture.discover import read_capture
from theodolite.capture.images import colour_size
from theodolite.geometry.camera import Camera
from theodolite.geometry.poses import invert
from theodolite.perception.reconstruct.tracking import Tracks, track
from theodolite.synthetic.model import Room
from theodolite.synthetic.render import render
from theodolite.synthetic.rooms import random_room
from theodolite.synthetic.walk import held, scan_camera

RATE = 30
_CHILD = """
import sys
from theodolite import Scene
shots = Scene(sys.argv[1] + ".scene").recon(sys.argv[1], backend="sfm", max_frames=32).rows
print(len(shots), next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def encode(path, frames: Iterable, *, rate=RATE, codec="libx264", times=None, prepare=None, **options) -> Path:
    """Writes RGB frames. `times` are seconds; `prepare` may change the stream before the first frame."""
    frames = iter(frames)
    first = next(frames)
    with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as container:
        usual = {"preset": "superfast", "crf": "20"} if codec.startswith("libx") else {}
        stream = container.add_stream(codec, rate, options=usual | options)
        stream.codec_context.height, stream.codec_context.width = first.shape[:2]
        if times is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        for number, pixels in enumerate(chain([first], frames)):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            if times is not None:
                frame.pts, frame.time_base = round(1000 * times[number]), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def panning(offsets: Iterable[float], size: tuple[int, int], seed: int = 0) -> Iterator[np.ndarray]:
    """Views of an endless mottled wall, each so many pixels to the right."""
    rng, (width, height) = np.random.default_rng(seed), size
    layers = (rng.normal(0, 25, (rows, 8 * rows, 3)) for rows in (4, 12, 40))
    wall = 128 + sum(cv2.resize(layer, (8 * height, height), interpolation=cv2.INTER_CUBIC) for layer in layers)
    wall = wall.clip(0, 255).astype(np.uint8)
    for offset in offsets:
        shift = np.array([[1, 0, -offset % wall.shape[1]], [0, 1, 0]], float)
        yield cv2.warpAffine(wall, shift, (width, height), borderMode=cv2.BORDER_WRAP)


def stroll(room: Room, frames: int) -> list[np.ndarray]:
    """A hand-held walk between two of the room's cameras, with a fast turn in the middle."""
    start, end = room.cameras[0], room.cameras[2]
    heading = np.degrees(np.arctan2(start[1, 2], start[0, 2]))
    poses = []
    for t in np.arange(frames) / RATE:
        share = t * RATE / frames
        at = start[:3, 3] * (1 - share) + end[:3, 3] * share + [0, 0, 0.02 * np.sin(11 * t)]
        turn = 25 * np.tanh(5 * (t - frames / RATE / 2)) + 15 * (share - 0.5)
        poses.append(held(at, heading + turn + np.sin(7 * t), 17 + 1.5 * np.sin(9 * t), 2 * np.sin(3 * t)))
    return poses


def filmed(room: Room, poses: list[np.ndarray], camera: Camera) -> Iterator[np.ndarray]:
    """With the blur of turning while the shutter is open for half a frame, changing exposure, and noise."""
    rng = np.random.default_rng(0)
    matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    for number, pose in enumerate(poses):
        sharp = render(room, pose, camera).colour.astype(np.float32)
        turn = cv2.Rodrigues(pose[:3, :3].T @ poses[max(number - 1, 0)][:3, :3])[0]
        warps = (
            matrix @ cv2.Rodrigues(share * turn)[0] @ np.linalg.inv(matrix) for share in np.linspace(-0.25, 0.25, 9)
        )
        size = camera.width, camera.height
        blurred = sum(cv2.warpPerspective(sharp, warp, size, borderMode=cv2.BORDER_REPLICATE) for warp in warps) / 9
        exposed = blurred * (0.9 + 0.15 * np.sin(number / 10)) + rng.normal(0, 2, (*sharp.shape[:2], 1))
        yield exposed.clip(0, 255).astype(np.uint8)


def matches(tracks: Tracks, first: int, second: int) -> tuple[np.ndarray, np.ndarray]:
    _, here, there = np.intersect1d(tracks.ids[first], tracks.ids[second], return_indices=True)
    return tracks.points[first][here], tracks.points[second][there]


def epipolar_errors(here, there, fundamental) -> np.ndarray:
    lines = np.column_stack([here, np.ones(len(here))]) @ fundamental.T
    return np.abs((lines[:, :2] * there).sum(axis=1) + lines[:, 2]) / np.linalg.norm(lines[:, :2], axis=1)


def true_fundamental(first, second, camera: Camera) -> np.ndarray:
    motion = invert(second) @ first
    rays = np.linalg.inv([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    return rays.T @ np.cross(np.eye(3), motion[:3, 3]) @ motion[:3, :3] @ rays


def report(clip: Path, most: int | None, poses=None, camera=None) -> None:
    capture = read_capture([clip], max_frames=most)
    shots, started = capture.shots, time.process_time()
    size = np.array(colour_size(shots[0].colour))
    tracks = track(shots, [tuple(np.rint(size * 640 / size.max()))] * len(shots))
    seconds, points = time.process_time() - started, np.median([len(ids) for ids in tracks.ids])
    print(f"{clip.name}: {len(shots)} frames, {points:.0f} points a frame, {seconds:.1f} CPU s")
    for gap in (1, 4):
        errors, counts = [np.empty(0)], []
        for first in range(len(shots) - gap):
            here, there = matches(tracks, first, first + gap)
            counts.append(len(here))
            if poses:
                pair = (poses[round(shots[number].time_s * RATE)] for number in (first, first + gap))
                errors.append(epipolar_errors(here, there, true_fundamental(*pair, camera)))
            elif len(here) >= 20 and (fitted := cv2.findFundamentalMat(here, there, cv2.USAC_MAGSAC, 1)[0]) is not None:
                errors.append(epipolar_errors(here, there, fitted))
        if len(errors := np.concatenate(errors)):
            print(
                f"  {gap} apart: {np.median(counts):.0f} shared ({np.mean(np.array(counts) >= 20):.0%} have 20), "
                f"median error {np.median(errors):.2f} px of 640, {np.mean(errors > 2):.1%} over 2 px"
            )


def measure_tracks(clips: list[Path], rooms: int, folder: Path) -> None:
    camera = scan_camera(640)
    for seed in range(rooms):
        room, clip = random_room(seed), folder / f"room{seed}.mp4"
        poses = stroll(room, 90)
        if not clip.exists():
            encode(clip, filmed(room, poses, camera), preset="medium")
        for most in (24, 8):
            report(clip, most, poses, camera)
    for clip in clips:
        report(clip, None)


def looped(clip: Path, times: int, path: Path) -> Path:
    """The clip so many times over, copied without encoding it again."""
    with av.open(str(clip)) as source, av.open(str(path), "w") as copy:
        original = source.streams.video[0]
        stream = copy.add_stream_from_template(original)
        for turn in range(times):
            with av.open(str(clip)) as again:
                for packet in filter(lambda packet: packet.size, again.demux(video=0)):
                    shift = turn * original.duration
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    copy.mux(packet)
    return path


def measure_memory(folder: Path) -> None:
    """Of a whole `recon` that keeps 32 frames, each clip in a process of its own. Linux only."""
    swing = encode(folder / "swing.mp4", panning(200 * np.cos(np.arange(100) * np.pi / 50), (1280, 720)))
    for times in (1, 100):
        clip = looped(swing, times, folder / "long.mp4")
        shots, peak = subprocess.check_output([sys.executable, "-c", _CHILD, clip], text=True).split()
        print(f"{100 * times} frames of 1280x720: {shots} chosen, peak {int(peak) / 1024:.0f} MB")


def measure_speed(short: Path, seconds: int, folder: Path) -> None:
    with av.open(str(short)) as container:
        clip = looped(short, max(1, round(seconds * av.time_base / container.duration)), folder / "long.mp4")
    started = time.process_time()
    with av.open(str(clip)) as container:
        decoded = sum(1 for _ in container.decode(video=0))
    plain = time.process_time()
    shots = read_capture([clip]).shots
    read = time.process_time()
    track(shots, [(800, 450)] * len(shots))
    print(f"CPU s: decoding all {decoded} frames {plain - started:.1f}, ", end="")
    print(f"reading {len(shots)} of them {read - plain:.1f}, tracking {time.process_time() - read:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["memory", "speed", "tracks"])
    parser.add_argument("clips", nargs="*", type=Path)
    parser.add_argument("--rooms", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--keep", type=Path, help="where to keep the encoded clips for another run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        if args.what == "memory":
            measure_memory(folder)
        elif args.what == "speed":
            for clip in args.clips:
                measure_speed(clip, args.seconds, folder)
        else:
            measure_tracks(args.clips, args.rooms, folder)


if __name__ == "__main__":
    main()
