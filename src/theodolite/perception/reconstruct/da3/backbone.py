"""DINOv2, whose later blocks alternate between each view alone and all views together."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from theodolite.perception.reconstruct.da3.blocks import Block, turning
from theodolite.perception.reconstruct.da3.presets import PATCH, Shape

TRAINED_GRID = 37
Grid = tuple[int, int]  # rows and columns of patches


class Backbone(nn.Module):
    """Views come in small batches of one shape each. The first token of a view is its class, and later its camera."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, count = shape.width, shape.taps[-1] + 1
        self.taps, self.joint_from = shape.taps, count if shape.joint_from is None else shape.joint_from
        self.patch_embed = nn.ModuleDict({"proj": nn.Conv2d(3, width, PATCH, PATCH)})
        self.cls_token = nn.Parameter(torch.empty(1, 1, width))
        self.pos_embed = nn.Parameter(torch.empty(1, 1 + TRAINED_GRID**2, width))
        if shape.joint_from is not None:
            self.camera_token = nn.Parameter(torch.empty(1, 2, width))  # for the reference view, and for the others
        self.blocks = nn.ModuleList(
            Block(width, width // 64, 1e-6, i >= self.joint_from, shape.gated) for i in range(count)
        )
        self.norm = nn.LayerNorm(width)

    def embed(self, pictures: Tensor) -> Tensor:
        patches = self.patch_embed["proj"](pictures)
        rows, columns = patches.shape[2:]
        places = self.pos_embed[:, 1:].unflatten(1, (TRAINED_GRID, TRAINED_GRID)).permute(0, 3, 1, 2)
        if (rows, columns) != (TRAINED_GRID, TRAINED_GRID):
            factors = ((rows + 0.1) / TRAINED_GRID, (columns + 0.1) / TRAINED_GRID)  # DINOv2 was trained with the 0.1
            places = functional.interpolate(places, scale_factor=factors, mode="bicubic")
        first = (self.cls_token + self.pos_embed[:, :1]).expand(len(patches), -1, -1)
        return torch.cat([first, (patches + places).flatten(2).transpose(1, 2)], dim=1)

    def forward(
        self, batches: list[Tensor], grids: Sequence[Grid], cameras: Tensor | None
    ) -> Iterator[Iterator[tuple[Tensor, Tensor]]]:
        """At each tap, each batch's patch features and first tokens."""
        places = {grid: _places(grid, self.cls_token.device) for grid in grids}
        within = {grid: turning(place) for grid, place in places.items()}
        across = {grid: turning(place.clamp(max=1)) for grid, place in places.items()}  # tells cameras from patches
        alone = batches
        for i, block in enumerate(self.blocks.children()):
            assert isinstance(block, Block)
            if cameras is None and i == self.joint_from - 1 and hasattr(self, "camera_token"):
                classes = torch.cat([x[:, 0] for x in batches])
                others = torch.arange(len(classes), device=classes.device) != _reference(classes)
                cameras = self.camera_token[0, others.long()]
            if cameras is not None and i == self.joint_from:
                for number, tokens in enumerate(cameras.split([len(x) for x in batches])):
                    batches[number][:, 0] = tokens
            if i >= self.joint_from and i % 2:
                batches = block.jointly(batches, [across[grid] for grid in grids])
            else:
                turns = (within[grid] if i >= self.joint_from else None for grid in grids)
                alone = batches = list(map(block, batches, turns))
            if i in self.taps:
                yield map(self._tap, alone, batches)

    def _tap(self, alone: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
        if not hasattr(self, "camera_token"):
            return self.norm(x[:, 1:]), x[:, 0]
        return torch.cat([alone[:, 1:], self.norm(x[:, 1:])], dim=-1), torch.cat([alone[:, 0], x[:, 0]], dim=-1)


def _places(grid: Grid, device: torch.device) -> Tensor:
    """Patches count from (1, 1), after the first token at (0, 0)."""
    patches = torch.cartesian_prod(*(torch.arange(1.0, count + 1) for count in grid))
    return functional.pad(patches, (0, 0, 1, 0)).to(device)


def _reference(classes: Tensor) -> int:
    """The view that is most middling in its likeness to the others, its token's length and its token's variance."""
    if len(classes) < 3:
        return 0
    units = functional.normalize(classes, dim=1)
    traits = torch.stack([(units * units.mean(0)).sum(1), classes.norm(dim=1), units.var(1)])
    traits = traits - traits.amin(1, keepdim=True)
    return int((traits / (traits.amax(1, keepdim=True) + 1e-8) - 0.5).abs().sum(0).argmin())
