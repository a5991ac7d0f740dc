"""What prompts cost, with the real DETR and SAM 2.1, against the same models run once for each prompt and frame.

    python benchmarks/prompts.py time DATA/captures/7scenes_redkitchen [--stock-frames 4] [--every-frame]
    python benchmarks/prompts.py memory DATA/captures/7scenes_redkitchen [--scenes 20]

Times are CPU seconds, over all threads, with the models loaded and the cache empty. The stock way is the one in the
library's own examples: its processors, and SAM 2.1 on a frame's boxes together, only if DETR gave some. It ends at
masks, where `segment` goes on to measured instances. It runs on some evenly spread frames and is scaled to all.
"""

import argparse
import io
import os
import resource
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
import torch
import transformers
from PIL import Image

from theodolite import Scene
from theodolite.perception import cache, networks
from theodolite.perception.segment import choice, sam2
from theodolite.perception.segment.detr import Detr
from theodolite.perception.segment.models import Cue, Picture
from theodolite.perception.segment.scores import LEAST_SCORE
from theodolite.scene.store import Draft, load

FRAMES = 32
PROMPTS = ("chair", "dining table", "cup", "tv", "sink")
FURTHER = ("book", "bottle", "bed")
SMALL_CACHE_BYTES = 50 << 20


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def stock(images: list[Image.Image]) -> float:
    detector = networks.load("DetrForObjectDetection", choice.DETR.repository)
    masker, device = networks.load("Sam2Model", sam2.REPOSITORY), networks.device()
    for_detector = transformers.DetrImageProcessor()
    for_masker = transformers.Sam2Processor(transformers.Sam2ImageProcessor())

    @torch.inference_mode()
    def run(image: Image.Image, prompt: str) -> None:
        found = detector(**for_detector(images=image, return_tensors="pt").to(device))
        (found,) = for_detector.post_process_object_detection(found, LEAST_SCORE, [image.size[::-1]])
        if boxes := found["boxes"][found["labels"] == detector.config.label2id[prompt]].tolist():
            inputs = for_masker(images=image, input_boxes=[boxes], return_tensors="pt").to(device)
            for_masker.post_process_masks(masker(**inputs).pred_masks.cpu(), inputs["original_sizes"])

    run(images[0], PROMPTS[0])
    return sum(cpu_seconds(lambda i=image, p=prompt: run(i, p)) for image in images for prompt in PROMPTS)


def timed(capture: Path, stock_frames: int, every_frame: bool, scratch: Path) -> None:
    Scene(built := scratch / "built").recon(str(capture), max_frames=FRAMES)
    draft, blank = Draft(built, load(built)), Picture("blank", lambda: Image.new("RGB", (640, 480)))
    Detr().detect(blank, PROMPTS)
    sam2.Sam2().mask(blank, Cue((0.1, 0.1, 0.9, 0.9)), (480, 640))

    def ours(title: str, *calls: list[str]) -> list[float]:
        os.environ["THEO_CACHE"] = tempfile.mkdtemp(dir=scratch)
        scene = Scene(shutil.copytree(built, Path(os.environ["THEO_CACHE"], "scene")))
        seconds = [cpu_seconds(lambda call=call: scene.segment(prompt=call)) for call in calls]
        print(f"{title}:", ", ".join(f"{' + '.join(c)} {s:.1f} s" for c, s in zip(calls, seconds, strict=True)))
        return seconds

    if every_frame:
        (five,) = ours("Together, in every frame", [f"{prompt}@f0-{FRAMES - 1}" for prompt in PROMPTS])
    else:
        title = f"One by one, in the {len(draft.state.key_frames)} key frames"
        first, *further = ours(title, *([prompt] for prompt in PROMPTS + FURTHER))
        print(f"A further prompt over the first: mean {np.mean(further) / first:.3f}, most {max(further) / first:.3f}")
        five = first + sum(further[: len(PROMPTS) - 1])
    some = (draft.state.frames[int(n)] for n in (np.arange(stock_frames) + 0.5) * FRAMES / stock_frames)
    theirs = stock([Image.open(io.BytesIO(draft.blobs.read(frame.image))).convert("RGB") for frame in some])
    theirs *= FRAMES / stock_frames
    print(f"The stock way, scaled from {stock_frames} frames to {FRAMES}: {theirs:.0f} s")
    print(f"Five prompts over the stock way: {five / theirs:.3f}")


def memory(capture: Path, scenes: int, scratch: Path) -> None:
    """Each scene is two new frames of the capture, and one is searched. The cache's limit is lowered, to be reached."""
    print("Scene, resident MB, peak MB, cache MB")
    frames = sorted(capture.glob("frame-*"))  # three files each
    for number in range(scenes):
        (scan := scratch / f"scan{number}").mkdir()
        for path in [capture / "camera-intrinsics.txt", *frames[6 * number : 6 * number + 6]]:
            shutil.copy(path, scan)
        (scene := Scene(scratch / f"scene{number}")).recon(str(scan))
        with mock.patch.object(cache, "MOST_BYTES", SMALL_CACHE_BYTES):
            scene.segment(prompt=["chair@f0", "dining table@f0"])
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10
        stored = sum(path.stat().st_size for path in (scratch / "cache" / "perception").iterdir())
        print(number + 1, *(size >> 20 for size in (resident, peak, stored)), sep=", ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("time", "memory"), help="memory needs Linux")
    parser.add_argument("capture", type=Path, help="in the layout of 7-Scenes, with 40 frames")
    parser.add_argument("--stock-frames", type=int, default=4)
    parser.add_argument("--every-frame", action="store_true", help="search all the frames, and not the key frames")
    parser.add_argument("--scenes", type=int, default=20)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(THEO_DETECTOR=choice.DETR.name, THEO_CACHE=f"{scratch}/cache")
        if given.what == "time":
            timed(given.capture, given.stock_frames, given.every_frame, Path(scratch))
        else:
            memory(given.capture, given.scenes, Path(scratch))


if __name__ == "__main__":
    main()
