"""Opens a video and decodes its frames in order, with their times."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from theodolite import limits
from theodolite.errors import InputError

# Containers of pictures only: a playlist under a video's name would have FFmpeg open other files and addresses.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,ogg,flv"
_USUAL_RATE = 25.0
_SHORTEST_GAP_S, _LONGEST_GAP_S = 1e-4, 3600.0  # between frames; any other is a fault of the clock


class Video:
    """The moving picture in a file. `duration_s` and `count` are what its header claims, and 0 if it does not."""

    def __init__(self, path: Path, container: InputContainer) -> None:
        streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
        if not streams:
            cause = "it holds sound but no moving picture" if container.streams.audio else "it is empty"
            raise unreadable(path, cause)
        streams = [stream for stream in streams if stream.codec_context]
        if not streams:
            raise unreadable(path, "there is no decoder for its codec")
        self.path, self._container = path, container
        self._stream = stream = max(streams, key=_rank)
        limits.VIDEO_PIXELS.check(stream.codec_context.width * stream.codec_context.height, path)
        stream.codec_context.options = {"max_pixels": str(limits.VIDEO_PIXELS.most)}  # should a later frame be larger
        self.rate = min(float(stream.average_rate or stream.guessed_rate or _USUAL_RATE), 1 / _SHORTEST_GAP_S)
        self.duration_s = (container.duration or 0) / av.time_base
        if stream.duration and stream.time_base:
            self.duration_s = float(stream.duration * stream.time_base)
        self.count = stream.frames or round(self.duration_s * self.rate)
        self.pixel_shape = float(stream.sample_aspect_ratio or 1)  # width over height
        self.damaged = False

    def frames(self, *, thinned: bool) -> Iterator[tuple[float, av.VideoFrame]]:
        """Each frame, with increasing seconds since the first. `thinned` leaves out those that no other depends on."""
        codec = self._stream.codec_context
        codec.thread_type = "AUTO"
        shown_times = self._container.format.name != "avi"  # which has only the times at which to decode
        if thinned and shown_times:
            codec.skip_frame = "NONREF"
        time, last = None, None
        for frame in self._decoded():
            self.damaged |= frame.is_corrupt
            stamp = frame.pts if shown_times else frame.dts
            step = 0.0 if stamp is None or last is None else float((stamp - last) * (self._stream.time_base or 0))
            last = stamp
            time = 0.0 if time is None else time + (step if _SHORTEST_GAP_S <= step < _LONGEST_GAP_S else 1 / self.rate)
            yield round(time, 6), frame

    def _decoded(self) -> Iterator[av.VideoFrame]:
        """Goes on past a broken packet, and ends where the file stops making sense."""
        codec = self._stream.codec_context
        reach_s = 0.0  # of any stream, since the sound may outlast the picture
        try:
            for packet in self._container.demux():
                if (stamp := packet.pts or packet.dts) and packet.time_base:
                    reach_s = max(reach_s, float((stamp + (packet.duration or 0)) * packet.time_base))
                if packet.stream is self._stream:
                    self.damaged |= packet.is_corrupt
                    try:
                        yield from codec.decode(packet)
                    except av.FFmpegError:
                        self.damaged = True
        except av.FFmpegError:
            self.damaged = True
        self.damaged |= reach_s < 0.95 * self.duration_s - 3 / self.rate


@contextmanager
def opened(path: Path) -> Iterator[Video]:
    with path.open("rb"):  # so that a lack of permission is reported as for any other file
        pass
    try:
        container = av.open(str(path.absolute()), container_options={"format_whitelist": _CONTAINERS})
    except av.FFmpegError as error:
        raise unreadable(path, "it is empty, cut short or in no known format") from error
    with container:
        try:
            yield Video(path, container)
        except av.FFmpegError as error:
            raise unreadable(path, f"its pictures cannot be converted ({error.strerror})") from error


def unreadable(path: Path, cause: str) -> InputError:
    message = f"{path} cannot be read as a video: {cause}."
    return InputError("bad_video", message, "Copy the file from its source again, or export it as H.264 in MP4.")


def _rank(stream: av.VideoStream) -> tuple[bool, bool, int]:
    """Puts the main picture before a still, a preview or a depth track."""
    area = stream.codec_context.width * stream.codec_context.height
    return stream.frames != 1, bool(stream.disposition & Disposition.default), area
