"""ReVSI: the mean of seven tasks. An answer holds only for its own clip. `queried_object_ids` tells counts."""

from collections.abc import Iterator
from functools import partial

from theodolite.evaluate.benchmarks import Config
from theodolite.evaluate.benchmarks.vsi import video_item
from theodolite.evaluate.data import Data
from theodolite.evaluate.items import Item

_VIDEOS = "video.zip"
_FRAMES = {"64_frame": 64, "32_frame": 32, "16_frame": 16, "all_frame": None}


def _read(config: str, data: Data) -> Iterator[Item]:
    for row in data.parquet_rows(f"{config}/test-*.parquet"):
        if f"{row['num_frames']}_frame" != config:
            raise TypeError(f"question {row['id']} is for {row['num_frames']} frames, and the config is {config}")
        yield video_item(row, data.medium(f"{config}/{row['scene_id']}.mp4", _VIDEOS))


CONFIGS = {
    name: Config("3dlg-hcvc/ReVSI", (f"{name}/test-*.parquet", _VIDEOS), partial(_read, name), frames)
    for name, frames in _FRAMES.items()
}
