"""Chosen frames of an MP4, by their place in it, for captures whose other streams are numbered alike."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from theodolite import limits
from theodolite.capture.video.decoding import unreadable
from theodolite.capture.video.pixels import Screen
from theodolite.geometry import Array


class IndexedVideo:
    """Counts the frames that an edit list hides from players too. Opening it decodes nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as container:
            codec = container.streams.video[0].codec_context
            self.size: tuple[int, int] = codec.width, codec.height
            packets = [(packet.pts, packet.is_keyframe) for packet in _packets(container)]
        if not packets or not 0 < self.size[0] * self.size[1] <= limits.DEPTH_VIDEO_PIXELS.most:
            raise unreadable(path, "it claims {} frames of {}x{}".format(len(packets), *self.size))
        self._stamps, keys = np.array(packets, np.int64).T  # in the order of decoding
        self._keys, self._shown = np.flatnonzero(keys), np.argsort(self._stamps, kind="stable")

    def __len__(self) -> int:
        return len(self._shown)

    def frames(self, places: Sequence[int]) -> Iterator[Array]:
        """RGB at each of the increasing places. Each costs the decoding from the key frame before it."""
        needed = np.zeros(len(self), bool)
        needed[[packet for place in places for packet in self._run(place)]] = True
        decoded = self._decoded(needed)
        for place in places:
            stamp = self._stamps[self._shown[place]]
            frame = next((frame for frame in decoded if frame.pts == stamp), None)
            if frame is None or frame.is_corrupt:
                raise unreadable(self.path, f"frame {place} is damaged")
            yield Screen(frame, 1.0).colour(frame)[..., ::-1]

    def cheaper(self, places: Sequence[int], allowed: Array) -> list[int]:
        """Each place moved, by up to a third of their spacing, to the `allowed` frame that takes least decoding."""
        reach = min(np.diff(places), default=0) // 3
        moved = []
        for place in places:
            near = [place, *allowed[np.abs(allowed - place) <= reach].tolist()]
            moved.append(min((len(self._run(other)), abs(other - place), other) for other in near)[2])
        return moved

    def _run(self, place: int) -> range:
        """The packets that a frame needs. One that is shown before its key frame leans on the group before."""
        packet = self._shown[place]
        keys = self._keys[(self._keys <= packet) & (self._stamps[self._keys] <= self._stamps[packet])]
        return range(keys.max(initial=0), packet + 1)

    def _decoded(self, needed: Array) -> Iterator[av.VideoFrame]:
        with self._opened() as container:
            codec = container.streams.video[0].codec_context
            codec.thread_type, codec.options = "AUTO", {"max_pixels": str(limits.DEPTH_VIDEO_PIXELS.most)}
            for packet, wanted, goes_on in zip(_packets(container), needed, [*needed[1:], False], strict=False):
                if wanted:
                    yield from codec.decode(packet)
                if wanted and not goes_on:
                    yield from codec.decode(None)
                    codec.flush_buffers()

    @contextmanager
    def _opened(self) -> Iterator[InputContainer]:
        options = {"ignore_editlist": "1"}
        try:
            with av.open(str(self.path.absolute()), format="mov", container_options=options) as container:
                if not container.streams.video or not container.streams.video[0].codec_context:
                    raise unreadable(self.path, "it holds no moving picture in a known codec")
                yield container
        except av.FFmpegError as error:
            raise unreadable(self.path, "it is empty, cut short or damaged") from error


def _packets(container: InputContainer) -> Iterator[av.Packet]:
    return (packet for packet in container.demux(video=0) if packet.pts is not None and not packet.is_corrupt)
