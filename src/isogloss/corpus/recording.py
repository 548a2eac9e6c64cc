"""One open recording: any audio or video file that FFmpeg decodes."""

import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import av
import numpy as np

from isogloss.corpus.audio import Hertz, Seconds, to_samples
from isogloss.corpus.headers import Header, inspect_header
from isogloss.runtime.errors import RowError

MAX_HOURS = 48
RATES = range(1_000, 768_001)

Block = tuple[int, np.ndarray]
"""The position of the first sample, and channels × samples."""

_BLOCK_SAMPLES = 1 << 16
_PRE_ROLL: Seconds = 0.2
_LENGTH_TOLERANCE: Seconds = 0.25
# Bare streams of frames: they state no length, and a decoder finds its way again after a tag or a splice.
_BARE_FORMATS = {"mp3", "aac", "ac3", "eac3", "amr", "mpeg", "mpegts"}
# For each sample format: its type, the value of silence, and full scale.
_SAMPLE_FORMATS = {
    "u8": (np.uint8, 128, 2**7),
    "s16": (np.int16, 0, 2**15),
    "s32": (np.int32, 0, 2**31),
    "s64": (np.int64, 0, 2**63),
    "flt": (np.float32, 0, 1),
    "dbl": (np.float64, 0, 1),
}


@contextmanager
def open_recording(path: Path) -> Iterator["Recording"]:
    """Open a file, and nothing else that it names. Whatever goes wrong with it inside the block is a `RowError`."""
    try:
        with ExitStack() as stack:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise RowError("is a folder or a device, not a recording")
            if not status.st_size:
                raise RowError("is empty (0 bytes)")
            file = stack.enter_context(path.open("rb"))
            header = inspect_header(file, status.st_size)
            file.seek(0)
            overlong_wav = header is Header.UNRELIABLE and file.peek(4).startswith(b"RIFF")
            # With a file object and no protocol allowed, a playlist can open nothing, and a colon is just a colon.
            options = {"protocol_whitelist": "none"} | ({"ignore_length": "1"} if overlong_wav else {})
            container = stack.enter_context(av.open(file, "r", container_options=options))
            yield Recording(container, header)
    except av.FFmpegError as error:
        raise RowError("cannot be decoded: it is not audio, or it is damaged or truncated") from error
    except OSError as error:
        raise unreadable(error) from error


def unreadable(error: OSError) -> RowError:
    """The reason to give for a recording that the system cannot read."""
    return RowError("file not found" if isinstance(error, FileNotFoundError) else f"cannot be read: {error.strerror}")


class Recording:
    """The first audio track of a file. Each instance serves one of `blocks`, `blocks_near` and `measure`."""

    def __init__(self, container: Any, header: Header) -> None:
        if not container.streams.audio:
            raise RowError("has no audio track")
        self._container, self._header = container, header
        self._stream = container.streams.audio[0]
        self._codec = self._stream.codec_context
        if self._codec is None:
            raise RowError("uses an audio codec that cannot be decoded: convert it to WAV")
        self.rate: Hertz = self._codec.sample_rate
        self.channels: int = self._codec.layout.nb_channels
        if self.rate not in RATES or not self.channels:
            raise RowError(f"is not audio or is damaged: it claims {self.channels} channels at {self.rate} Hz")
        self._format = container.format.name
        self._origin = self._stream.start_time or 0
        if (self._declared or 0) > MAX_HOURS * 3600:
            raise _too_long()

    @cached_property
    def _declared(self) -> Seconds | None:
        """The length that the header states, if it is worth comparing with."""
        guessed = self._format in _BARE_FORMATS and self._header is not Header.SOUND
        if guessed or self._header is Header.UNRELIABLE:
            return None
        if self._stream.duration:
            return float(self._stream.duration * self._stream.time_base)
        alone = len(self._container.streams) == 1
        return self._container.duration / av.time_base if alone and self._container.duration else None

    def blocks(self, start: int = 0) -> Iterator[Block]:
        """Exact samples, from `start` or earlier to the end. Lossy audio is decoded from its beginning."""
        lossless = self._codec.name.startswith("pcm_") or self._codec.name == "flac"
        if start > _BLOCK_SAMPLES and lossless and self._format in ("wav", "flac", "aiff", "w64", "nistsphere"):
            if start < (self._declared or 0) * self.rate and self._header is not Header.TRUNCATED:
                return self._decode(self._seek(start / self.rate), _BLOCK_SAMPLES)
        return self._decode(False, _BLOCK_SAMPLES)

    def blocks_near(self, time: Seconds) -> Iterator[Block]:
        """Samples from `time` or earlier, reached by seeking. In lossy audio they may be some milliseconds off."""
        return self._decode(self._seek(max(0.0, time - _PRE_ROLL)), self.rate // 4)

    @property
    def can_seek(self) -> bool:
        return not (self._format == "ogg" and self._header is Header.UNRELIABLE)

    def measure(self) -> Seconds:
        """The true duration, from the header if it has been checked, and else from the packets."""
        if self._declared and self._header is Header.SOUND:
            return self._declared
        ticks, base = 0, self._stream.time_base
        if self._declared and self._header is Header.UNCHECKED and self._declared > 60:
            with suppress(av.FFmpegError):
                self._seek(self._declared - 10)
                ends = [packet.pts + packet.duration for packet in self._packets() if packet.pts and packet.duration]
                if ends and (max(ends) - self._origin) * base > self._declared - _LENGTH_TOLERANCE:
                    return float((max(ends) - self._origin) * base)
            self._seek(0)
        ticks = sum(packet.duration or 0 for packet in self._packets())
        self._check_end(float(ticks * base))
        return float(ticks * base)

    def _seek(self, time: Seconds) -> bool:
        self._container.seek(self._origin + int(time / self._stream.time_base), stream=self._stream)
        return True

    def _packets(self) -> Iterator[Any]:
        return self._container.demux(self._stream)

    def _frames(self) -> Iterator[Any]:
        decode = self._codec.decode
        for packet in self._packets():
            try:
                yield from decode(packet)
            except av.FFmpegError:
                if self._format not in _BARE_FORMATS:
                    raise

    def _decode(self, sought: bool, size: int) -> Iterator[Block]:
        position = None if sought else 0
        for time, samples in self._batches(size):
            if position is None:
                position = to_samples(float((time - self._origin) * self._stream.time_base), self.rate)
            yield position, samples
            position += samples.shape[1]
            if position > MAX_HOURS * 3600 * self.rate:
                raise _too_long()
        self._check_end((position or 0) / self.rate)

    def _batches(self, size: int) -> Iterator[tuple[int, np.ndarray]]:
        """Frames joined into arrays of `size` samples or more, each with its first frame's timestamp."""
        frames: list[Any] = []
        count = 0
        for frame in self._conform(self._frames()):
            frames.append(frame)
            count += frame.samples
            if count >= size:
                yield frames[0].pts or 0, _to_array(frames, self.channels)
                frames, count = [], 0
        if frames:
            yield frames[0].pts or 0, _to_array(frames, self.channels)

    def _conform(self, frames: Iterator[Any]) -> Iterator[Any]:
        """Joined files may change rate or channels midway. Bring every part to those of the first."""
        if self._format not in _BARE_FORMATS and self.can_seek:
            yield from frames
            return
        target = (self._codec.format, self._codec.layout, self.rate)
        shape, resampler = (self.rate, self.channels), None
        for frame in frames:
            if (frame.sample_rate, frame.layout.nb_channels) != shape:
                yield from resampler.resample(None) if resampler else ()
                shape, resampler = (frame.sample_rate, frame.layout.nb_channels), av.AudioResampler(*target)
            if resampler is None:
                yield frame
            else:
                for converted in resampler.resample(frame):
                    converted.pts = frame.pts
                    yield converted
        yield from resampler.resample(None) if resampler else ()

    def _check_end(self, duration: Seconds) -> None:
        if self._header is Header.TRUNCATED or duration < (self._declared or 0) - _LENGTH_TOLERANCE:
            raise RowError(f"is truncated: the audio breaks off at {duration:.2f} s, so copy or export it again")
        if not duration:
            raise RowError("is empty: it holds no samples")


def _too_long() -> RowError:
    return RowError(f"lasts more than the {MAX_HOURS} hours that a recording may: split it")


def _to_array(frames: list[Any], channels: int) -> np.ndarray:
    """Channels × samples, float32 with full scale at 1."""
    layout = frames[0].format
    kind, silence, full_scale = _SAMPLE_FORMATS[layout.packed.name]

    def plane(index: int, width: int) -> np.ndarray:
        return np.concatenate([np.frombuffer(frame.planes[index], kind, frame.samples * width) for frame in frames])

    if layout.is_planar and channels > 1:
        raw = np.stack([plane(index, 1) for index in range(channels)])
    else:
        raw = plane(0, channels).reshape(-1, channels).T
    samples = raw.astype(np.float32, order="C", copy=False)
    if full_scale != 1:
        return (samples - np.float32(silence)) * np.float32(1 / full_scale)
    if not np.isfinite(samples).all():
        raise RowError("is damaged: some of its samples are not finite numbers")
    return samples
