"""A transformer block. Parameters have the names that they have in the released checkpoints."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

Turning = tuple[Tensor, Tensor]  # cosines and signed sines, (tokens, 1, 2 axes, 2, 16)


def turning(places: Tensor) -> Turning:
    """The rotary embedding of (row, column) places, for heads 64 wide."""
    angles = places[:, None, :, None, None] / 100 ** (torch.arange(16, device=places.device) / 16)
    return angles.cos(), torch.cat([-angles.sin(), angles.sin()], dim=-2)


class Mlp(nn.Module):
    def __init__(self, given: int, hidden: int, width: int) -> None:
        super().__init__()
        self.fc1, self.fc2 = nn.Linear(given, hidden), nn.Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc2(functional.gelu(self.fc1(x)))


class GatedMlp(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.w12, self.w3 = nn.Linear(width, width * 16 // 3), nn.Linear(width * 8 // 3, width)

    def forward(self, x: Tensor) -> Tensor:
        gate, value = self.w12(x).chunk(2, dim=-1)
        return self.w3(functional.silu(gate).mul_(value))


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, rotary: bool) -> None:
        super().__init__()
        self.heads = heads
        self.qkv, self.proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        if rotary:
            self.q_norm, self.k_norm = nn.LayerNorm(width // heads), nn.LayerNorm(width // heads)

    def split(self, x: Tensor, turn: Turning | None) -> list[Tensor]:
        """Queries, keys and values, each (views, tokens, heads, width)."""
        query, key, value = self.qkv(x).unflatten(-1, (3, self.heads, -1)).unbind(2)
        if turn is None:
            return [query, key, value]
        turned = (_turned(norm(part.float()), turn) for norm, part in ((self.q_norm, query), (self.k_norm, key)))
        return [*(part.to(value.dtype) for part in turned), value]

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        mixed = functional.scaled_dot_product_attention(
            query.transpose(1, 2), key.transpose(1, 2), value.transpose(1, 2)
        )
        return self.proj(mixed.transpose(1, 2).flatten(2))


class Block(nn.Module):
    """Tokens stay in float32 between blocks, whatever type the linear layers work in."""

    def __init__(self, width: int, heads: int, eps: float, rotary: bool = False, gated: bool = False) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width, eps), nn.LayerNorm(width, eps)
        self.attn = Attention(width, heads, rotary)
        self.mlp = GatedMlp(width) if gated else Mlp(width, 4 * width, width)
        self.ls1, self.ls2 = (nn.ParameterDict({"gamma": nn.Parameter(torch.empty(width))}) for _ in range(2))

    def forward(self, x: Tensor, turn: Turning | None = None) -> Tensor:
        """Each view (views, tokens, width) attends to itself."""
        return self._finish(x, self.attn(*self.attn.split(self.norm1(x), turn)))

    def jointly(self, batches: Sequence[Tensor], turns: Sequence[Turning]) -> list[Tensor]:
        """Every view attends to all. Only keys and values are gathered, so batches may differ in shape."""
        parts = [self.attn.split(self.norm1(x), turn) for x, turn in zip(batches, turns, strict=True)]
        queries = [query.flatten(0, 1)[None] for query, _, _ in parts]
        # Joined head by head, so that the attention kernel reads each head's keys from one stretch of memory.
        key, value = (
            torch.cat([part[i].flatten(0, 1).transpose(0, 1) for part in parts], dim=1).transpose(0, 1)[None]
            for i in (1, 2)
        )
        del parts
        return [self._finish(x, self.attn(queries.pop(0), key, value).view_as(x)) for x in batches]

    def _finish(self, x: Tensor, attended: Tensor) -> Tensor:
        x = torch.addcmul(x, attended, self.ls1["gamma"])
        return x.addcmul_(self.mlp(self.norm2(x)), self.ls2["gamma"])


def _turned(x: Tensor, turn: Turning) -> Tensor:
    x = x.unflatten(-1, (2, 2, -1))
    return (x * turn[0]).addcmul_(x.flip(-2), turn[1]).flatten(-3)
