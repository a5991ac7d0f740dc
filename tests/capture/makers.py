"""Writes a rendered walk as each app's or data set's own code would. Nothing here uses the readers' conventions."""

import io
import json
import struct
import zipfile
import zlib
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

import av
import lzfse
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from theodolite.geometry.camera import Camera
from theodolite.synthetic.render import render
from theodolite.synthetic.rooms import demo_room
from theodolite.synthetic.walk import held

# x, y, z, heading and dip. The second camera is 1 m to the right of the first, and turned 30 degrees to the right.
STEPS = (
    (1.6, 0.3, 1.5, 90, 24),
    (2.6, 0.3, 1.5, 60, 24),
    (3.2, 0.5, 1.6, 112, 22),
    (0.5, 0.6, 1.55, 45, 20),
    (4.2, 0.9, 1.45, 140, 21),
)
TABLE_TOP = np.array([1.52, 2.45, 0.75])
COLOUR = Camera(192, 144, 150.0, 151.0, 98.5, 69.0)  # off centre, so that a wrong turn shows
DEPTH = COLOUR.resized(96, 72)
OPENGL = np.diag([1.0, -1, -1, 1])
Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


@dataclass(frozen=True)
class Walk:
    """Camera-to-world poses with OpenCV axes and z up, and pictures as the sensor gives them."""

    poses: list
    colours: list
    depths: list
    confidences: list
    camera: Camera = COLOUR

    def __iter__(self):
        return iter(zip(range(len(self.poses)), self.poses, self.colours, self.depths, self.confidences, strict=True))

    def pick(self, numbers):
        streams = self.poses, self.colours, self.depths, self.confidences
        return Walk(*([stream[k] for k in numbers] for stream in streams), self.camera)

    def doubtful(self):
        """With a wall of false depth along one side of each picture, which the sensor rates lowest."""
        bad = np.zeros(self.depths[0].shape, bool)
        bad[:, :10] = True
        depths = [np.where(bad, 0.5, depth) for depth in self.depths]
        return replace(self, depths=depths, confidences=[np.where(bad, 0, c).astype("u1") for c in self.confidences])


@cache
def walk(roll_deg=0):
    poses = [held(step[:3], *step[3:], roll_deg) for step in STEPS]
    room = demo_room()
    depths = [render(room, pose, DEPTH).depth for pose in poses]
    ratings = [(1 + (depth < 3)).astype("u1") for depth in depths]
    return Walk(poses, [render(room, pose, COLOUR).colour for pose in poses], depths, ratings)


def matrix(camera, side=3):
    values = np.eye(side)
    values[:2, :3] = [[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy]]
    return values


def quaternion(pose):
    return Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()


def counts(depth, units=1000):
    return np.rint(depth * units).astype(np.uint16)


def encoded(pixels, kind):
    Image.fromarray(pixels).save(buffer := io.BytesIO(), kind, quality=92, compress_level=1)
    return buffer.getvalue()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, np.ndarray):
        content = encoded(content, "JPEG" if path.suffix == ".jpg" else "PNG")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def table(rows, separator=" ", form="%.7f"):
    return "".join(separator.join(form % value for value in row) + "\n" for row in rows)


def zipped(folder, path, top=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, top + file.relative_to(folder).as_posix())
    return path


def video(path, colours, first=-1, codec="libx264", options=None):
    """Stray Scanner stamps its first frame before zero, so that an edit list hides it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 60, options or {"crf": "14", "preset": "veryfast"})
        stream.codec_context.height, stream.codec_context.width = colours[0].shape[:2]
        for k, colour in enumerate(colours):
            frame = av.VideoFrame.from_ndarray(colour, format="rgb24")
            frame.pts, frame.time_base = first + k, Fraction(1, 60)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def stray(folder, frames, lens_columns=True):
    camera, names = frames.camera, "timestamp, frame, x, y, z, qx, qy, qz, qw"
    lines = [names + ", fx, fy, cx, cy, distortion_center_x, distortion_center_y" * lens_columns]
    for k, pose, _, depth, rating in frames:
        arkit = Y_UP @ pose @ OPENGL
        turned = (Rotation.from_matrix(arkit[:3, :3]) * Rotation.from_quat([1, 0, 0, 0])).as_quat()
        lens = [camera.fx, camera.fy, camera.cx, camera.cy, "", ""] * lens_columns
        lines.append(
            ", ".join(map(str, [5312.25 + k / 5, f"{k:06d}", *arkit[:3, 3].round(7), *turned.round(7), *lens]))
        )
        put(folder / f"depth/{k:06d}.png", counts(depth))
        put(folder / f"confidence/{k:06d}.png", rating)
    put(folder / "odometry.csv", "\n".join(lines) + "\n")
    put(folder / "camera_matrix.csv", table(matrix(camera), ", ", "%.1f").strip())
    put(folder / "imu.csv", "timestamp, a_x, a_y, a_z, alpha_x, alpha_y, alpha_z\n")
    video(folder / "rgb.mp4", frames.colours)
    return folder


def record3d(folder, frames, old=False, **changes):
    """Old versions state neither the depth's size nor times, and start at the first camera."""
    camera, (rows, columns) = frames.camera, frames.depths[0].shape
    world = np.linalg.inv(frames.poses[0] @ OPENGL) if old else Y_UP
    poses = [world @ pose @ OPENGL for pose in frames.poses]
    metadata = {"w": camera.width, "h": camera.height, "K": matrix(camera).T.ravel().tolist(), "fps": 5}
    metadata |= {
        "poses": [quaternion(pose) + pose[:3, 3].tolist() for pose in poses],
        "initPose": [0, 0, 0, 1, 0, 0, 0],
    }
    if not old:
        metadata |= {"dw": columns, "dh": rows, "frameTimestamps": [k / 5 for k in range(len(poses))]}
        metadata["perFrameIntrinsicCoeffs"] = [[camera.fx, camera.fy, camera.cx, camera.cy]] * len(poses)
    put(folder / "metadata", json.dumps(metadata | changes))
    put(folder / "icon", encoded(frames.colours[0], "JPEG"))
    for k, _, colour, depth, rating in frames:
        depth = depth.astype("<f4")
        depth[0, :3] = np.nan, np.inf, -1
        put(folder / f"rgbd/{k}.jpg", colour)
        put(folder / f"rgbd/{k}.depth", lzfse.compress(depth.tobytes()))
        if not old:
            put(folder / f"rgbd/{k}.conf", lzfse.compress(rating.tobytes()))
    return folder


def r3d(folder, frames, **changes):
    return zipped(record3d(folder, frames, **changes), folder.with_suffix(".r3d"))


def arkit_scenes(folder, frames):
    """The raw download: more images than poses, names rounded to 1 ms, and a .pincam that is 1 ms off."""
    lines = []
    for k, pose, colour, depth, rating in frames:
        time, inverse = 999.80047 + k / 5, np.linalg.inv(pose)
        lines.append([time, *Rotation.from_matrix(inverse[:3, :3]).as_rotvec(), *inverse[:3, 3]])
        small = np.array(Image.fromarray(colour).resize(depth.shape[::-1]))
        for name in (f"4104_{time:.3f}.png", f"4104_{time + 1 / 60:.3f}.png"):
            put(folder / "lowres_depth" / name, counts(depth))
            put(folder / "confidence" / name, rating)
            put(folder / "lowres_wide" / name, small)
        put(folder / f"vga_wide/4104_{time:.3f}.png", colour)
        for stream, camera in (("vga_wide", frames.camera), ("lowres_wide", frames.camera.resized(*depth.shape[::-1]))):
            values = camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy
            put(folder / f"{stream}_intrinsics/4104_{time + 0.001 * (k == 1):.3f}.pincam", table([values], form="%g"))
    put(folder / "lowres_wide.traj", table(lines))
    return folder


def scannet(folder, frames):
    """Exported at a reduced size, which leaves the matrices those of 1296x968 and 640x480."""
    for k, pose, colour, depth, _ in frames:
        put(folder / f"color/{5 * k}.jpg", colour)
        put(folder / f"depth/{5 * k}.png", counts(depth))
        put(folder / f"pose/{5 * k}.txt", table(pose, form="%f"))
    for name, size in (("color", (1296, 968)), ("depth", (640, 480))):
        put(folder / f"intrinsic/intrinsic_{name}.txt", table(matrix(frames.camera.resized(*size), 4), form="%f"))
        put(folder / f"intrinsic/extrinsic_{name}.txt", table(np.eye(4), form="%f"))
    return folder


def sens(folder, frames, raw=False):
    camera, (rows, columns), name = frames.camera, frames.depths[0].shape, b"StructureSensor (calibrated)"
    matrices = np.array([matrix(camera, 4), np.eye(4), matrix(camera.resized(columns, rows), 4), np.eye(4)], "<f4")
    parts = [struct.pack("<IQ", 4, len(name)), name, matrices.tobytes(), struct.pack("<2i", *(0, 0) if raw else (2, 1))]
    parts.append(struct.pack("<4IfQ", camera.width, camera.height, columns, rows, 1000, len(frames.poses)))
    for _, pose, colour, depth, _ in frames:
        picture = colour.tobytes() if raw else encoded(colour, "JPEG")
        ranges = counts(depth).tobytes() if raw else zlib.compress(counts(depth).tobytes())
        parts += [pose.astype("<f4").tobytes(), struct.pack("<4Q", 0, 0, len(picture), len(ranges)), picture, ranges]
    return put(folder / "scene0000_00.sens", b"".join([*parts, struct.pack("<Q", 0)]))


def replica(folder, frames):
    for k, _, colour, depth, _ in frames:
        put(folder / f"room0/results/frame{k:06d}.jpg", colour)
        put(folder / f"room0/results/depth{k:06d}.png", counts(depth, 6553.5))
    put(folder / "room0/traj.txt", table([pose.ravel() for pose in frames.poses], form="%.18e"))
    camera = frames.camera
    stated = {"w": camera.width, "h": camera.height, "fx": camera.fx, "fy": camera.fy, "cx": camera.cx, "cy": camera.cy}
    put(folder / "cam_params.json", json.dumps({"camera": stated | {"scale": 6553.5}}, indent=4))
    return folder / "room0"


def colmap(folder, frames, text=False, at="sparse/0", model="PINHOLE", params=None, depth=True):
    """Written by COLMAP itself, at 0.4 units a metre, with ids that are not in the frames' order."""
    import pycolmap

    camera, built = frames.camera, pycolmap.Reconstruction()
    params = params or [camera.fx, camera.fy, camera.cx + 0.5, camera.cy + 0.5]
    lens = pycolmap.Camera(camera_id=7, model=model, width=camera.width, height=camera.height, params=params)
    built.add_camera_with_trivial_rig(lens)
    for k, pose, colour, ranges, _ in frames:
        points = np.full((k % 3, 2), 20.5)
        image = pycolmap.Image(name=f"shot {k}.jpg", keypoints=points, camera_id=7, image_id=50 - k)
        built.add_image_with_trivial_frame(image, pycolmap.Rigid3d(np.linalg.inv(pose)[:3] * [1, 1, 1, 0.4]))
        put(folder / f"images/shot {k}.jpg", colour)
        if depth:
            put(folder / f"depth/shot {k}.png", counts(ranges))
    (folder / at).mkdir(parents=True, exist_ok=True)
    (built.write_text if text else built.write_binary)(str(folder / at))
    return folder


def nerfstudio(folder, frames, depth=True, **changes):
    camera, entries = frames.camera, []
    for k, pose, colour, ranges, _ in frames:
        put(folder / f"images/frame_{k + 1:05d}.jpg", colour)
        pose = pose @ OPENGL
        pose[:3, 3] *= 0.4
        entries.append({"file_path": f"images/frame_{k + 1:05d}.jpg", "transform_matrix": pose.tolist()})
        if depth:
            entries[-1]["depth_file_path"] = f"depths/{put(folder / f'depths/{k}.png', counts(ranges)).name}"
    content = {"w": camera.width, "h": camera.height, "fl_x": camera.fx, "fl_y": camera.fy, "camera_model": "OPENCV"}
    content |= {"cx": camera.cx + 0.5, "cy": camera.cy + 0.5, "frames": entries[::-1]}
    put(folder / "transforms.json", json.dumps(content | changes, indent=4))
    return folder
