"""Five prompts on 32 frames, beside the library's own way: its processors and a whole pass for each prompt and frame.

On a GPU this is SAM 3 at its released size with random weights, from JPEG files to masks. On a CPU it is the real DETR
and SAM 2.1, where ours is the whole of `segment`, through to measured instances. The weights are loaded beforehand.
"""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from string import ascii_lowercase
from unittest import mock

import torch
import transformers
from PIL import Image

from speeds import Row, seconds
from speeds._networks import FRAMES, ON_GPU, cost, scan
from theodolite import Scene
from theodolite.perception import networks
from theodolite.perception.segment import choice, sam2, sam3
from theodolite.perception.segment.detr import Detr
from theodolite.perception.segment.models import Cue, Picture, fine_mask
from theodolite.perception.segment.scores import LEAST_SCORE

PROMPTS = ("chair", "dining table", "couch", "tv", "potted plant")
STOCK_EVERY = 8  # on a CPU the stock way runs on every eighth frame, and is scaled to all
MASKS_A_PROMPT = 2  # about so many of a random network's answers pass the threshold


def save_random_sam3(folder: Path) -> None:
    with networks.device():
        network = transformers.Sam3Model(transformers.Sam3Config())
    network.save_pretrained(folder)
    letters = [*ascii_lowercase, *(f"{letter}</w>" for letter in ascii_lowercase)]
    filler = map(str, range(network.config.text_config.vocab_size - len(letters) - 2))
    tokens = [*letters, *filler, "<|startoftext|>", "<|endoftext|>"]
    tokenizer = transformers.CLIPTokenizer({token: number for number, token in enumerate(tokens)}, [])
    transformers.Sam3Processor(transformers.Sam3ImageProcessor(), tokenizer).save_pretrained(folder)


def stock_sam3() -> Callable[[Path, str, float], dict]:
    network, processor = networks.load_with_processor("Sam3Model", "Sam3Processor", choice.SAM3.repository)

    @torch.inference_mode()
    def run(file: Path, prompt: str, least: float) -> dict:
        image = Image.open(file).convert("RGB")
        found = network(**processor(images=image, text=prompt, return_tensors="pt").to(network.device))
        (kept,) = processor.post_process_instance_segmentation(found, least, target_sizes=[image.size[::-1]])
        return {name: values.cpu() for name, values in kept.items()}

    return run


def with_sam3(files: Sequence[Path], scratch: Path) -> Iterator[Row]:
    os.environ["THEO_WEIGHTS"] = str(scratch / "weights")
    save_random_sam3(scratch / "weights" / "sam3")
    stock = stock_sam3()
    least = float(stock(files[0], PROMPTS[0], 0)["scores"].topk(MASKS_A_PROMPT).values[-1])
    baselines = {}
    for name, reduced in (("bfloat16", True), ("float32", False)):
        with torch.autocast("cuda", torch.bfloat16, reduced):
            stock(files[0], PROMPTS[0], least)
            baselines[name] = seconds(lambda: [stock(file, prompt, least) for file in files for prompt in PROMPTS])

    def ours(prompts: Sequence[str], _: Path) -> None:
        for file in files:
            for found in sam3.Sam3().detect(Picture(file.name, partial(Image.open, file)), prompts):
                for one in found:
                    fine_mask(one.coarse_mask, (480, 640))

    with mock.patch.object(sam3, "MARKS", sam3.Marks(0, least, 0.9, 0.95, 1)):
        five, first = (cost(partial(ours, some), scratch).seconds for some in (PROMPTS, PROMPTS[:1]))
        further = cost(partial(ours, PROMPTS[1:2]), scratch, partial(ours, PROMPTS[:1])).seconds
    for name, baseline in baselines.items():
        yield Row(f"SAM 3, 5 prompts on {FRAMES} frames, GPU", five, baseline, f"`transformers`, {name}", faster=5)
    yield Row("SAM 3, a further prompt", further, first, "The first", faster=4)


def stock_detr(files: Sequence[Path]) -> float:
    """SAM 2.1 takes a frame's boxes together, and runs only if DETR gave some."""
    detector, masker = (
        networks.load("DetrForObjectDetection", choice.DETR.repository),
        networks.load("Sam2Model", sam2.REPOSITORY),
    )
    for_detector = transformers.DetrImageProcessor()
    for_masker = transformers.Sam2Processor(transformers.Sam2ImageProcessor())

    @torch.inference_mode()
    def run(file: Path, prompt: str) -> None:
        image = Image.open(file).convert("RGB")
        found = detector(**for_detector(images=image, return_tensors="pt").to(detector.device))
        (found,) = for_detector.post_process_object_detection(found, LEAST_SCORE, [image.size[::-1]])
        if boxes := found["boxes"][found["labels"] == detector.config.label2id[prompt]].tolist():
            inputs = for_masker(images=image, input_boxes=[boxes], return_tensors="pt").to(masker.device)
            for_masker.post_process_masks(masker(**inputs).pred_masks.cpu(), inputs["original_sizes"])

    run(files[0], PROMPTS[0])
    return seconds(lambda: [run(file, prompt) for file in files for prompt in PROMPTS])


def with_detr(files: Sequence[Path], scratch: Path) -> Iterator[Row]:
    os.environ["THEO_DETECTOR"] = choice.DETR.name
    Scene(built := scratch / "built").recon(str(scan()))
    blank = Picture("blank", lambda: Image.new("RGB", (640, 480)))
    Detr().detect(blank, PROMPTS)
    sam2.Sam2().mask(blank, Cue((0.1, 0.1, 0.9, 0.9)), (480, 640))
    baseline = STOCK_EVERY * stock_detr(files[STOCK_EVERY // 2 :: STOCK_EVERY])
    scene = Scene(shutil.copytree(built, scratch / "scene"))
    first, *further = (seconds(partial(scene.segment, prompt=prompt)) for prompt in PROMPTS)
    title = f"DETR and SAM 2.1, 5 prompts on {FRAMES} frames, CPU"
    yield Row(title, first + sum(further), baseline, "`transformers`", faster=4)
    yield Row("The slowest further prompt", max(further), first, "The first", faster=4)
    everywhere = [f"{prompt}@f0-{FRAMES - 1}" for prompt in PROMPTS]
    every = cost(lambda folder: Scene(shutil.copytree(built, folder / "scene")).segment(prompt=everywhere), scratch)
    yield Row("The five, told to search every frame", every.seconds, baseline, "`transformers`", faster=4)


def rows(scratch: Path) -> Iterator[Row]:
    return (with_sam3 if ON_GPU else with_detr)(sorted(scan().glob("*.jpg")), scratch)
