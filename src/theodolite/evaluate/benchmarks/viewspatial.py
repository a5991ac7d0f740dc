"""ViewSpatial-Bench. Its rows have no id, so they go by their number from 0, as in the papers' lists."""

from collections.abc import Iterator

from theodolite.evaluate.benchmarks import Config
from theodolite.evaluate.data import Data
from theodolite.evaluate.items import Item, with_options

_FILE = "ViewSpatial-Bench.json"


def _read(data: Data) -> Iterator[Item]:
    for number, row in enumerate(data.json_rows(_FILE)):
        names = (name.removeprefix("ViewSpatial-Bench/") for name in row["image_path"])
        media = tuple(data.medium(name, f"{name.partition('/')[0]}.zip") for name in names)
        question = with_options(row["question"], row["choices"].strip().split("\n"))
        yield Item(str(number), question, media, row["answer"][0], category=row["question_type"])


CONFIGS = {"full": Config("lidingm/ViewSpatial-Bench", (_FILE, "scannetv2_val.zip", "val2017.zip"), _read)}
