"""MMSI-Video-Bench, from its extracted frames, which have the time stamped on them."""

from collections.abc import Callable, Iterator
from functools import partial

from theodolite.evaluate.benchmarks import Config
from theodolite.evaluate.data import Data
from theodolite.evaluate.items import Item, Medium, with_options

_FILE = "mmsivideo.json"
Videos = list[list[str]]


def _shared(most: int, videos: Videos) -> Videos:
    """The official sampling: even steps, rounded down, through the videos laid end to end."""
    frames = [(number, frame) for number, video in enumerate(videos) for frame in video]
    if len(frames) > most:
        frames = [frames[int(step * ((len(frames) - 1) / (most - 1)))] for step in range(most)]
    return [[frame for owner, frame in frames if owner == number] or video[:1] for number, video in enumerate(videos)]


def _each(most: int, videos: Videos) -> Videos:
    """S-Agent 2.0's sampling."""
    return [
        [video[round(step * (len(video) - 1) / (most - 1))] for step in range(most)] if len(video) > most else video
        for video in videos
    ]


def _read(sample: Callable[[Videos], Videos], data: Data) -> Iterator[Item]:
    for row in data.json_rows(_FILE):
        media: list[Medium] = []
        legend, question = [], row["ori_question"]
        for number, video in enumerate(sample(row["frames_list"]), start=1):
            legend.append(f"Video {number} is frames f{len(media)} to f{len(media) + len(video) - 1}.")
            media += [data.medium(f"frames/{name}", "frames.zip") for name in video]
        for name in row["ref_images"]:
            legend.append(f"f{len(media)} is a reference picture, and no part of a video.")
            question = question.replace("<image>", f"[picture f{len(media)}]", 1)
            media.append(data.medium(f"ref_images/{name}", "ref_images.zip"))
        question = with_options(f"{' '.join(legend * (len(legend) > 1))}\n{question}", row["options"], lettered=False)
        yield Item(row["id"], question, tuple(media), row["ground_truth"], category=row["type"])


CONFIGS = {
    name: Config("rbler/MMSI-Video-Bench", (_FILE, "frames.zip", "ref_images.zip"), partial(_read, sample))
    for name, sample in (("uniform-50", partial(_shared, 50)), ("32-per-video", partial(_each, 32)))
}
