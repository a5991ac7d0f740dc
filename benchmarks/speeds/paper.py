"""As `geometry.py`, for the `paper` preset. On a CPU it needs 20 GB of memory, and times only the whole `recon`."""

from functools import partial

from speeds._networks import ON_GPU
from speeds.geometry import compared

rows = partial(compared, "paper", by_stages=ON_GPU)
