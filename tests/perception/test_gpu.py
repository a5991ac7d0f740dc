"""Each network gives on a CUDA GPU what it gives on the CPU in float32. The weights are random, so no hub is needed."""

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from random_networks import save_grounding_dino, save_sam2, save_sam3

from theodolite.errors import TheoError
from theodolite.perception import networks
from theodolite.perception.motion import sam2_video_network
from theodolite.perception.reconstruct.da3 import network, passes
from theodolite.perception.reconstruct.da3.encoding import fitted
from theodolite.perception.reconstruct.da3.presets import PRESETS
from theodolite.perception.segment import detr, grounding_dino, sam2, sam2_network, sam3_network
from theodolite.perception.segment.models import Cue, Picture
from theodolite.perception.segment.scores import Marks

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

BLOTCHES = np.random.default_rng(0).integers(0, 255, (5, 6, 9, 3), np.uint8)
IMAGES = [Image.fromarray(blotches).resize((320, 240)) for blotches in BLOTCHES]
PICTURES = [Picture(str(number), lambda image=image: image) for number, image in enumerate(IMAGES)]
LOADED = (
    *(module._network for module in (detr, grounding_dino, sam2_network, sam2_video_network, sam3_network)),
    *(network.load, sam2_network._places, sam3_network._text),
)


def by_da3():
    colours = [np.array(image) for image in IMAGES]
    pictures = [fitted(colour, 224) for colour in (*colours, colours[0].transpose(1, 0, 2).copy())]
    views = passes.run_geometry(PRESETS["default"].geometry, pictures, None)
    return [part for view in views for part in view]


def by_metric_da3():
    return [passes.run_metric(PRESETS["default"].metric, fitted(np.array(IMAGES[0]), 224)).depth]


def by_detr():
    return detr._run(PICTURES[0])[1:]


def by_grounding_dino():
    return [np.sort(part, axis=0) for part in grounding_dino._run(PICTURES[0], ("chair", "door"))[1:]]


def by_sam2():
    features = sam2_network.encode(sam2.REPOSITORY, IMAGES[0])
    return [*features, *sam2_network.decode(sam2.REPOSITORY, features, Cue((0.2, 0.2, 0.8, 0.7)))]


def by_sam2_video():
    return list(sam2_video_network.propagate(sam2.REPOSITORY, PICTURES[:3], BLOTCHES[0, ..., 0] > 127))


def by_sam3():
    tokens = sam3_network.encode(IMAGES[0])
    return [tokens, *(part for found in sam3_network.decode(tokens, ["chair", "red door"], 0) for part in found)]


@pytest.fixture(scope="module", autouse=True)
def weights(tmp_path_factory):
    import da3_reference

    folder = tmp_path_factory.mktemp("weights")
    torch.manual_seed(0)
    save_sam3(folder / "sam3")
    save_grounding_dino(folder / "grounding-dino-tiny")
    transformers.DetrForObjectDetection(transformers.DetrConfig()).save_pretrained(folder / "detr-resnet-50")
    save_sam2(folder / "sam2.1-hiera-tiny")
    for checkpoint in ("DA3-BASE", "DA3METRIC-LARGE"):
        da3_reference.saved(checkpoint, folder, "cuda")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("THEO_WEIGHTS", str(folder))
        patch.setattr(detr, "FAINT_SCORE", 0)
        patch.setattr(grounding_dino, "MARKS", Marks(0, 1e-9, 0.8, 0.9, 1))
        yield


def on(device, number_type, work):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(networks, "device", lambda: torch.device(device))
        patch.setattr(networks, "fast_type", lambda: number_type)
        try:
            return [np.asarray(part, float) for part in work()]
        finally:
            for loaded in LOADED:
                loaded.cache_clear()


@pytest.mark.parametrize("work", [by_da3, by_metric_da3, by_detr, by_grounding_dino, by_sam2, by_sam2_video, by_sam3])
def test_a_gpu_agrees_with_the_cpu(work):
    expected = on("cpu", torch.float32, work)
    assert all(part.std() > 0 for part in expected)
    for number_type, most in ((torch.float32, 0.02), (torch.bfloat16, 0.1)):
        pairs = zip(on("cuda", number_type, work), expected, strict=True)
        errors = [np.linalg.norm(ours - true) / (np.linalg.norm(true) + 1e-9) for ours, true in pairs]
        print(f"{work.__name__}, {number_type}: off by {np.median(errors):.2%}, at most {max(errors):.2%}")
        assert max(errors) < most


def test_a_full_gpu_is_one_line_and_the_next_call_works():
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(2e8 / torch.cuda.get_device_properties(0).total_memory)
    try:
        with pytest.raises(TheoError, match="The GPU has too little free memory"):
            on("cuda", torch.bfloat16, by_metric_da3)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert on("cuda", torch.bfloat16, by_metric_da3)[0].min() > 0
