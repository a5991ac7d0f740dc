"""What surrounds the backbone: dense maps and cameras out of it, and known cameras into it."""

import math
from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from theodolite.perception.reconstruct.da3.backbone import Grid
from theodolite.perception.reconstruct.da3.blocks import Block, Mlp
from theodolite.perception.reconstruct.da3.presets import PATCH, Shape


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv1, self.conv2 = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))

    def forward(self, x: Tensor) -> Tensor:
        return self.conv2(self.conv1(x.relu()).relu_()).add_(x)


class Fusion(nn.Module):
    def __init__(self, width: int, coarsest: bool) -> None:
        super().__init__()
        if not coarsest:
            self.resConfUnit1 = Residual(width)
        self.resConfUnit2, self.out_conv = Residual(width), nn.Conv2d(width, width, 1)

    def forward(self, level: Tensor, coarser: Tensor | None, size: Sequence[int]) -> Tensor:
        x = level if coarser is None else self.resConfUnit1(level).add_(coarser)
        return _enlarged(self.out_conv(self.resConfUnit2(x)), size)  # the two commute, and this order is cheaper


class DenseHead(nn.Module):
    """DPT. It gives log depth, and either the logit of confidence or, in the metric network, a score for sky."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.metric = shape.joint_from is None
        given, width, taps = shape.width * (1 if self.metric else 2), shape.head_width, shape.tap_widths
        self.norm = nn.Identity() if self.metric else nn.LayerNorm(given)
        self.projects = nn.ModuleList(nn.Conv2d(given, tap, 1) for tap in taps)
        enlargers = [nn.ConvTranspose2d(tap, tap, step, step) for tap, step in zip(taps, (4, 2), strict=False)]
        self.resize_layers = nn.ModuleList([*enlargers, nn.Identity(), nn.Conv2d(taps[3], taps[3], 3, 2, 1)])
        self.scratch = nn.ModuleDict({"output_conv1": nn.Conv2d(width, width // 2, 3, padding=1)})
        for level, tap in enumerate(taps, 1):
            self.scratch[f"layer{level}_rn"] = nn.Conv2d(tap, width, 3, padding=1, bias=False)
            self.scratch[f"refinenet{level}"] = Fusion(width, coarsest=level == 4)
        self.outputs = {"output_conv2": 1, "sky_output_conv2": 1} if self.metric else {"output_conv2": 2}
        for name, count in self.outputs.items():
            layers = nn.Conv2d(width // 2, 32, 3, padding=1), nn.ReLU(inplace=True), nn.Conv2d(32, count, 1)
            self.scratch[name] = nn.Sequential(*layers)

    def narrow(self, tap: int, features: Tensor, grid: Grid) -> Tensor:
        """Done as soon as a tap is reached, since the result is far smaller to keep."""
        return self._placed(self.projects[tap](self.norm(features).unflatten(1, grid).permute(0, 3, 1, 2)), grid)

    def forward(self, taps: Sequence[Tensor], grid: Grid) -> Tensor:
        levels = [self.scratch[f"layer{i + 1}_rn"](self.resize_layers[i](tap)) for i, tap in enumerate(taps)]
        sizes = [(8 * grid[0], 8 * grid[1]), *(level.shape[2:] for level in levels)]
        x = None
        for i in reversed(range(4)):
            x = self.scratch[f"refinenet{i + 1}"](levels.pop(), x, sizes[i])
        x = self.scratch["output_conv1"](x).float()
        with torch.autocast(x.device.type, enabled=False):  # bfloat16 would round depth to steps of half a percent
            x = self._placed(_enlarged(x, (PATCH * grid[0], PATCH * grid[1])), grid)
            return torch.cat([self.scratch[name](x) for name in self.outputs], dim=1)

    def _placed(self, x: Tensor, grid: Grid) -> Tensor:
        return x if self.metric else x.add_(_waves(x.shape[1:], grid, x.device))


class CameraEncoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.pose_branch = Mlp(9, width // 2, width)
        self.token_norm, self.trunk_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.trunk = nn.Sequential(*(Block(width, 16, 1e-5) for _ in range(4)))

    def forward(self, codes: Tensor) -> Tensor:
        return self.trunk_norm(self.trunk(self.token_norm(self.pose_branch(codes))[None]))[0]


class CameraDecoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.backbone = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.fc_t, self.fc_qvec = nn.Linear(width, 3), nn.Linear(width, 4)
        self.fc_fov = nn.Sequential(nn.Linear(width, 2), nn.ReLU())

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.backbone(tokens)
        return torch.cat([self.fc_t(x), self.fc_qvec(x), self.fc_fov(x)], dim=1)


def _enlarged(x: Tensor, size: Sequence[int]) -> Tensor:
    return functional.interpolate(x, tuple(size), mode="bilinear", align_corners=True)


@lru_cache(maxsize=5)
def _waves(shape: torch.Size, grid: Grid, device: torch.device) -> Tensor:
    """Sines and cosines of each pixel's place across and down, in half diagonals from the picture's centre."""
    channels, rows, columns = shape
    rates = 100 ** -(torch.arange(channels // 4) / (channels // 4))
    halves = []
    for count, side in ((columns, grid[1]), (rows, grid[0])):
        angles = ((2 * torch.arange(count) + 1) / count - 1)[:, None] * side / math.hypot(*grid) * rates
        halves.append(0.1 * torch.cat([angles.sin(), angles.cos()], dim=1).to(device))
    return torch.cat(torch.broadcast_tensors(halves[0][None], halves[1][:, None]), dim=2).permute(2, 0, 1)
