"""VSI-Bench: the mean of eight tasks, of which direction is the mean of three levels."""

import re
from collections.abc import Iterator
from functools import partial

from theodolite.evaluate.benchmarks import Config
from theodolite.evaluate.data import Data, Row
from theodolite.evaluate.items import Item, Medium, with_options

_VIDEOS = ("arkitscenes.zip", "scannet.zip", "scannetpp.zip")
_SUBTYPE = re.compile(r"(_(easy|medium|hard|forward|backward|single|multiple|closest|farthest))+$")


def video_item(row: Row, video: Medium) -> Item:
    """ReVSI's rows have the same form."""
    kind, options = row["question_type"], row["options"]
    question, metric = with_options(row["question"], options), "choice" if options else "mra"
    return Item(str(row["id"]), question, (video,), str(row["ground_truth"]), metric, kind, _SUBTYPE.sub("", kind))


def _read(file: str, data: Data) -> Iterator[Item]:
    for row in data.json_rows(file) if file.endswith(".jsonl") else data.parquet_rows(file):
        yield video_item(row, data.medium(f"{row['dataset']}/{row['scene_name']}.mp4", f"{row['dataset']}.zip"))


CONFIGS = {
    name: Config("nyu-visionx/VSI-Bench", (file, *_VIDEOS), partial(_read, file))
    for name, file in (("full", "test.jsonl"), ("debiased", "test_debiased.parquet"))
}
