"""SPAR-Bench: the mean of its twenty tasks."""

from collections.abc import Iterator

from theodolite.evaluate.benchmarks import Config
from theodolite.evaluate.data import Data
from theodolite.evaluate.items import Item

_FILES = "data/test-*.parquet"
_IN_THOUSANDTHS = ("position_matching", "camera_motion_infer")  # the official prompt says so, and the rows do not
_COORDINATES = "Image coordinates run from 0 to 1000 along each side, from the top left corner.\n"


def _read(data: Data) -> Iterator[Item]:
    for row in data.parquet_rows(_FILES, pictures="image"):
        task = row["task"]
        metric = "view-change" if task == "view_change_infer" else "mra" if row["format_type"] == "fill" else "choice"
        question = _COORDINATES * (task in _IN_THOUSANDTHS) + row["question"]
        yield Item(str(row["id"]), question, row["image"], row["answer"], metric, task, task)


CONFIGS = {
    "full": Config("jasonzhango/SPAR-Bench", (_FILES,), _read),
    "tiny": Config("jasonzhango/SPAR-Bench-Tiny", (_FILES,), _read),
}
