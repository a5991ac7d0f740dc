"""What the model is shown before its first step, so that it need spend none on looking round."""

from base64 import b64encode
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

from PIL import Image

from theodolite.agents.model.dialect import Part, Picture
from theodolite.agents.pictures import data_url
from theodolite.agents.run import Run
from theodolite.errors import TheoError
from theodolite.scene import store
from theodolite.scene.frames import colour
from theodolite.scene.state import SceneState
from theodolite.toolkit.calls import to_argv
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.table import COMMANDS
from theodolite.toolkit.wording import frame_ranges, listed

_KEY_FRAMES = 4  # shown large, besides the contact sheet
_FEW_FRAMES = 8  # so few are all shown large: a question about photos may be about any of them
_UNAIDED_FRAMES, _UNAIDED_SIDE = 32, 768  # for a model that has no toolkit to show it more


def opening(run: Run, without: Collection[str]) -> list[Part]:
    state = store.load(run.scene).state
    if "tools" in without:
        return _unaided(run, len(state.frames))
    try:
        sheet = run.call(["frames"])
    except TheoError as error:  # a scene of imported boxes has no frames, and can still be measured
        return [f"There are no pictures: {error.message}", _summary(state)]
    parts = [sheet.conclusion, *pictures_of(sheet)]
    few = 0 < len(state.frames) <= _FEW_FRAMES
    if views := list(range(len(state.frames))) if few else list(sheet.about.get("key_frames", ()))[:_KEY_FRAMES]:
        large = run.call(to_argv(COMMANDS["frames"], {"view": views}))
        parts += [large.conclusion, *pictures_of(large)]
    return [*parts, _summary(state)]


def pictures_of(reading: Reading) -> list[Part]:
    return [Picture(url) if url else "(A picture is lost.)" for url in map(data_url, reading.images)]


def plain_frames(scene: Path, numbers: Sequence[int], side: int) -> list[bytes]:
    """JPEGs made from the pixels alone. A stored frame may be the user's own file, with all its metadata."""
    draft = store.Draft(scene, store.load(scene))

    def encoded(number: int) -> bytes:
        image = colour(draft, number)
        image.thumbnail((side, side))
        bare = Image.frombytes("RGB", image.size, image.convert("RGB").tobytes())
        bare.save(jpeg := BytesIO(), "JPEG", quality=90)
        return jpeg.getvalue()

    with ThreadPoolExecutor() as pool:
        return list(pool.map(encoded, numbers))


def _unaided(run: Run, count: int) -> list[Part]:
    shown = min(count, _UNAIDED_FRAMES)
    numbers = [round(index * (count - 1) / max(shown - 1, 1)) for index in range(shown)]
    jpegs = plain_frames(run.scene, numbers, _UNAIDED_SIDE)
    pictures = [Picture(f"data:image/jpeg;base64,{b64encode(jpeg).decode()}") for jpeg in jpegs]
    return [f"The pictures are, in order, {frame_ranges(numbers)}." if numbers else "There are no pictures.", *pictures]


def _summary(state: SceneState) -> str:
    groups: dict[int | None, list[int]] = {}
    for number, frame in enumerate(state.frames):
        groups.setdefault(frame.group, []).append(number)
    facts = [f"The scene's scale is `{state.scale.source}`."]
    if unplaced := groups.pop(None, None):
        facts.append(f"Not placed: {frame_ranges(unplaced)}.")
    if len(groups) > 1:
        facts.append(f"Its views form separate groups: {'; '.join(map(frame_ranges, groups.values()))}.")
    if state.instances:
        facts.append(f"It already has {listed((instance.name for instance in state.instances), most=60)}.")
    return " ".join(facts)
