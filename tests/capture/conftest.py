import json

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from theodolite.capture.discover import read_capture
from theodolite.errors import InputError


def line(values):
    return " ".join(f"{value:.9f}" for value in np.ravel(values)) + "\n"


class Writer:
    """Writes small captures of a wall 2 m away. Frame k is k metres to the right and turned 30k degrees right."""

    def __init__(self, root):
        self.root = root

    def pose(self, k):
        pose = np.eye(4)
        pose[:3, :3] = Rotation.from_euler("y", 30 * k, degrees=True).as_matrix()
        pose[0, 3] = k
        return pose

    def matrix(self, k):
        return "".join(map(line, self.pose(k)))

    def quaternion(self, k):
        return line([k, 0, 0, 0, np.sin(np.radians(15 * k)), 0, np.cos(np.radians(15 * k))])

    def path(self, name):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def text(self, name, text):
        self.path(name).write_bytes(text.encode())
        return self.path(name)

    def colour(self, name, size=(640, 480)):
        Image.new("RGB", size, "red").save(self.path(name))
        return self.path(name)

    def frame(self, colour, depth, size=(640, 480), counts=2000):
        self.colour(colour, size)
        Image.fromarray(np.full(size[::-1], counts, np.uint16)).save(self.path(depth))

    def seven_scenes(self, at="scan", size=(640, 480)):
        for k in range(3):
            name = f"{at}/frame-{25 * k:06d}"
            self.frame(f"{name}.color.png", f"{name}.depth.png", size)
            self.text(f"{name}.pose.txt", self.matrix(k))
        return self.root / at

    def tum(self, at="scan", sensor="freiburg1"):
        """Colour leads depth by 10 ms, and no pose falls on a frame."""
        start, header = 1305031229.0, f"# file: 'rgbd_dataset_{sensor}_desk.bag'\n"
        colours, depths = header, header
        for k in range(3):
            colour, depth = f"{start + k - 0.01:.6f}", f"{start + k:.6f}"
            self.frame(f"{at}/rgb/{colour}.png", f"{at}/depth/{depth}.png", counts=10000)
            colours += f"{colour} rgb/{colour}.png\n"
            depths += f"{depth} depth/{depth}.png\n"
        self.text(f"{at}/rgb.txt", colours)
        self.text(f"{at}/depth.txt", depths)
        samples = "".join(f"{start + t:.4f} {self.quaternion(t)}" for t in np.arange(-0.03, 2.1, 0.1))
        self.text(f"{at}/groundtruth.txt", f"{header}# timestamp tx ty tz qx qy qz qw\n{samples}")
        return self.root / at

    def log(self, name, numbers):
        return self.text(name, "".join(f"{n} {n} {n + 1}\n{self.matrix(k)}" for k, n in enumerate(numbers)))

    def redwood(self, at="scan", log="trajectory.log", colour="image", depth="depth", numbers=(0, 9, 18)):
        for n in numbers:
            self.frame(f"{at}/{colour}/{n:05d}.jpg", f"{at}/{depth}/{n:05d}.png")
        self.log(f"{at}/{log}", numbers)
        return self.root / at

    def slambook(self, at="scan", ending="pgm"):
        for n in (9, 10, 11):
            self.frame(f"{at}/color/{n}.png", f"{at}/depth/{n}.{ending}")
        self.text(f"{at}/pose.txt", "".join(map(self.quaternion, range(3))))
        return self.root / at

    def deep_video_mvs(self, at="scan"):
        for n in (3, 4, 17):
            self.frame(f"{at}/images/{n:05d}.png", f"{at}/depth/{n:05d}.png", (540, 360))
        self.text(f"{at}/K.txt", "490 0 265\n0 491 170\n0 0 1\n")
        self.text(f"{at}/poses.txt", "".join(line(self.pose(k)) for k in range(3)))
        return self.root / at

    def nerf(self, at="scan", **changes):
        frames = []
        for k in range(3):
            self.frame(f"{at}/images/{k}.png", f"{at}/maps/{k}.png")
            matrix = (self.pose(k) * [1, -1, -1, 1]).tolist()
            frames.append(
                {"file_path": f"images/{k}.png", "depth_file_path": f"maps/{k}.png", "transform_matrix": matrix}
            )
        content = {"fl_x": 500, "fl_y": 501, "cx": 320, "cy": 240, "w": 640.0, "h": 480.0, "frames": frames[::-1]}
        self.text(f"{at}/transforms.json", json.dumps(content | changes, indent=1))
        return self.root / at

    def has_the_poses(self, capture):
        poses = [shot.world_from_camera for shot in capture.shots]
        return len(poses) == 3 and np.allclose(poses, [self.pose(k) for k in range(3)], atol=1e-5)


@pytest.fixture
def write(tmp_path):
    return Writer(tmp_path)


@pytest.fixture
def refusal():
    """The error that reading the inputs ends in."""

    def read(*inputs, intrinsics=None):
        with pytest.raises(InputError) as caught:
            read_capture(inputs, intrinsics)
        return caught.value

    return read
