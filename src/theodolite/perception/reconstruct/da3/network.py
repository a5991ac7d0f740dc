"""Loading one of the networks from its checkpoint, and running it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor, nn

from theodolite.geometry import Array
from theodolite.perception import networks
from theodolite.perception.reconstruct.da3 import weights
from theodolite.perception.reconstruct.da3.backbone import Backbone
from theodolite.perception.reconstruct.da3.heads import CameraDecoder, CameraEncoder, DenseHead
from theodolite.perception.reconstruct.da3.presets import PATCH, Model, Shape

# The only keys that a checkpoint may hold beyond ours: those of the ray head and of the Gaussian splats.
UNUSED = (
    *(f"head.scratch.refinenet{level}_aux." for level in range(1, 5)),
    "head.scratch.output_conv1_aux.",
    "head.scratch.output_conv2_aux.",
    "gs_head.",
    "gs_adapter.",
)
VIEWS_AT_ONCE_ON_CPU, VIEWS_AT_ONCE_ON_GPU = 1, 4


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.backbone = nn.ModuleDict({"pretrained": Backbone(shape)})
        self.head = DenseHead(shape)
        if shape.joint_from is not None:
            self.cam_enc, self.cam_dec = CameraEncoder(shape.width), CameraDecoder(2 * shape.width)

    def forward(
        self, pictures: Sequence[Array], cameras: Array | None, number_type: torch.dtype
    ) -> tuple[list[Array], Array]:
        backbone, device = self.backbone["pretrained"], networks.device()
        assert isinstance(backbone, Backbone)
        batches = _batches(pictures, VIEWS_AT_ONCE_ON_CPU if device.type == "cpu" else VIEWS_AT_ONCE_ON_GPU)
        grids = [(batch.shape[1] // PATCH, batch.shape[2] // PATCH) for batch in batches]
        known = None if cameras is None else self.cam_enc(torch.from_numpy(cameras).to(device))
        taps: list[list[Tensor]] = [[] for _ in batches]
        with torch.autocast(device.type, number_type, number_type != torch.float32):
            stages = backbone([backbone.embed(networks.normalised(batch)) for batch in batches], grids, known)
            for tap, stage in enumerate(stages):
                firsts = []
                for kept, grid, (features, first) in zip(taps, grids, stage, strict=True):
                    kept.append(self.head.narrow(tap, features, grid))
                    firsts.append(first)
            maps = [self.head(taps.pop(0), grid) for grid in grids]
        codes = torch.empty(0) if self.head.metric else self.cam_dec(torch.cat(firsts))
        return [view for batch in maps for view in batch.contiguous().cpu().numpy()], codes.cpu().numpy()


def run(model: Model, pictures: Sequence[Array], cameras: Array | None) -> tuple[list[Array], Array]:
    """For each picture the dense head's two maps, and the camera's code unless this is the metric network."""
    work = f"{model.checkpoint} on {len(pictures)} frame{'s' * (len(pictures) != 1)}"
    number_type = networks.fast_type()
    with networks.within_memory(work, "Use --preset fast or a lower --max-frames"), torch.inference_mode():
        try:
            maps, codes = load(model, weights.identity(model.checkpoint), number_type)(pictures, cameras, number_type)
        except RuntimeError:
            load.cache_clear()  # so that a lighter preset finds room
            raise
    if not all(np.isfinite(part).all() for part in (*maps, codes)) or not all(code[3:7].any() for code in codes):
        raise weights.unsound(model.checkpoint, "gives results that are not numbers")
    return maps, codes


@lru_cache(maxsize=2)
def load(model: Model, identity: object, number_type: torch.dtype) -> Network:
    """No memory is spent on initial values or on unused heads. `identity` is there to make a new file load anew."""
    with torch.device("meta"):
        network = Network(model.shape)
    wanted = {name: list(value.shape) for name, value in network.state_dict().items()}
    reduced = {
        f"{name}.{part}"
        for name, layer in network.named_modules()
        if isinstance(layer, networks.REDUCED_LAYERS) and not (name.startswith("cam_") or "output_conv2" in name)
        for part in ("weight", "bias")
    }
    with safe_open(weights.path_of(model.checkpoint), "pt") as file:
        keys = {key.removeprefix(model.prefix): key for key in file.keys() if key.startswith(model.prefix)}  # noqa: SIM118
        found = {name: file.get_slice(key).get_shape() for name, key in keys.items() if not name.startswith(UNUSED)}
        if odd := [name for name in wanted | found if wanted.get(name) != found.get(name)]:
            fault = "is missing" if odd[0] not in found else "has another shape" if odd[0] in wanted else "is extra"
            raise weights.unsound(model.checkpoint, f"is not {model.checkpoint}: {model.prefix}{odd[0]} {fault}")
        state = {
            name: _placed(file.get_tensor(keys[name]), number_type if name in reduced else torch.float32)
            for name in wanted
        }
    network.load_state_dict(state, assign=True)
    return network.eval().requires_grad_(False)


def _placed(value: Tensor, number_type: torch.dtype) -> Tensor:
    layout = torch.channels_last if value.ndim == 4 else torch.preserve_format
    return value.to(networks.device(), number_type, memory_format=layout)


def _batches(pictures: Sequence[Array], most: int) -> list[Array]:
    runs = [list(alike) for _, alike in groupby(pictures, np.shape)]
    return [np.stack(alike[i : i + most]) for alike in runs for i in range(0, len(alike), most)]
