"""One open recording: any audio or video file that FFmpeg decodes."""

import stat
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import av
import numpy as np

from isogloss.corpus.audio import Hertz, Seconds, to_samples
from isogloss.corpus.headers import Header, inspect_header, mp3_rates_differ
from isogloss.corpus.times import parse_time
from isogloss.runtime.errors import RowError

MAX_HOURS = 48
RATES = range(1_000, 768_001)

Block = tuple[int, np.ndarray]
"""The position of the first sample, and channels × samples."""

_BLOCK_SAMPLES = 1 << 16
_PRE_ROLL: Seconds = 0.2
_LENGTH_TOLERANCE: Seconds = 0.25
_LONGEST_TO_COUNT: Seconds = 60.0
# FFmpeg's names for formats. Seeking in the first is exact to the sample, provided that the codec is lossless.
_EXACT_FORMATS = {"wav", "flac", "aiff", "w64", "nistsphere"}
# These state their length; FFmpeg guesses that of others.
_MEASURED_FORMATS = _EXACT_FORMATS | {"ogg", "au", "caf", "wv", "ape", "mov", "matroska"}
# These may have gaps in their clock, where a call or a camera dropped packets.
_GAPPED_FORMATS = {"mov", "matroska"}
# These are bare streams of frames, in which a decoder finds its way again after a tag or a splice.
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


class TruncatedError(RowError):
    """A file ends before its audio does. The first `duration` seconds can be read."""

    def __init__(self, duration: Seconds) -> None:
        super().__init__(duration)
        self.duration = duration

    def __str__(self) -> str:
        return f"is truncated: the audio breaks off at {self.duration:.2f} s, so copy or export it again"


@contextmanager
def open_recording(path: Path, *, rough_seeks: bool = False) -> Iterator["Recording"]:
    """Open a file, and nothing else that it names. Whatever goes wrong with it inside the block is a `RowError`.

    With `rough_seeks`, an MP3 file's table of contents is trusted, which is instant but may be a hundredth of the
    file off. Otherwise seeking in MP3 reads every frame's header on the way.
    """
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
            options |= {"fflags": "+fastseek"} if rough_seeks and header is Header.SOUND else {}
            container = stack.enter_context(av.open(file, "r", container_options=options))
            yield Recording(container, header)
    except av.FFmpegError as error:
        raise RowError("cannot be decoded: it is not audio, or it is damaged or truncated") from error
    except ValueError as error:  # PyAV's word for frames that do not fit their stream.
        raise RowError("is damaged: its format changes midway") from error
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
        self._format = container.format.name.split(",")[0]
        self._origin = self._stream.start_time or 0
        self._first_packet: Any = None
        self._last_packet: Any = None
        # The clock of joined files may start again, or run on at the first part's rate. `measure` finds the latter.
        self.can_seek = not (self._format == "ogg" and header is Header.UNRELIABLE)
        _check_limit(self._declared)

    @cached_property
    def _declared(self) -> Seconds:
        """The length that the header states, or 0 if there is none to compare with."""
        if self._header is not Header.SOUND and (
            self._header is not Header.UNCHECKED or self._format not in _MEASURED_FORMATS
        ):
            return 0.0
        if self._stream.duration:
            return self._seconds(self._stream.duration)
        if len(self._container.streams) == 1:
            return (self._container.duration or 0) / av.time_base
        with suppress(ValueError):
            return parse_time(self._stream.metadata.get("DURATION", "")) or 0.0
        return 0.0

    def blocks(self, start: int = 0) -> Iterator[Block]:
        """Exact samples, from `start` or earlier to the end. Lossy audio is decoded from its beginning."""
        exact = self._format in _EXACT_FORMATS and self._codec.name.startswith(("pcm_", "flac"))
        if exact and _BLOCK_SAMPLES < start < self._declared * self.rate:
            self._seek(start / self.rate)
            return self._decode(None, _BLOCK_SAMPLES)
        return self._decode(0, _BLOCK_SAMPLES)

    def blocks_near(self, time: Seconds) -> Iterator[Block]:
        """Samples from `time` or earlier, reached by seeking. In lossy audio they may be some milliseconds off."""
        if self._last_packet is None and time <= _PRE_ROLL:
            return self._decode(0, self.rate // 4)
        self._seek(max(0.0, time - _PRE_ROLL))
        return self._decode(None, self.rate // 4)

    def measure(self) -> Seconds:
        """The true duration: from a header that has been checked, else from the last packets, else from them all."""
        if self._declared and self._header is Header.SOUND:
            return self._declared
        if self._declared > _LONGEST_TO_COUNT:
            with suppress(av.FFmpegError):
                self._seek(self._declared - 10)
                deque(self._packets(), maxlen=0)
                if self._clock() > self._declared - _LENGTH_TOLERANCE:
                    return self._clock()
            self._seek(0)
        duration = self._seconds(sum(packet.duration or 0 for packet in self._packets()))
        if self._format == "mp3" and duration and mp3_rates_differ(bytes(self._first_packet), bytes(self._last_packet)):
            self.can_seek, duration = False, 0.0
        if self._last_packet is not None and not duration:  # The packets do not tell, so decode them.
            self._seek(0)
            return sum(samples.shape[1] for _, samples in self._decode(0, _BLOCK_SAMPLES)) / self.rate
        self._check_end(duration)
        return duration

    def _seconds(self, ticks: int) -> Seconds:
        return float(ticks * self._stream.time_base)

    def _clock(self) -> Seconds:
        """When the last packet that was read ends."""
        packet = self._last_packet
        return 0.0 if packet is None else self._seconds((packet.pts or 0) + (packet.duration or 0) - self._origin)

    def _seek(self, time: Seconds) -> None:
        self._container.seek(self._origin + int(time / float(self._stream.time_base)), stream=self._stream)

    def _packets(self) -> Iterator[Any]:
        for packet in self._container.demux(self._stream):
            if packet.size:
                self._last_packet = packet
                if self._first_packet is None:
                    self._first_packet = packet
            yield packet

    def _frames(self) -> Iterator[Any]:
        decode = self._codec.decode
        for packet in self._packets():
            try:
                yield from decode(packet)
            except av.FFmpegError as error:
                if self._format not in _BARE_FORMATS:
                    raise RowError(
                        f"is truncated or damaged at {self._clock():.2f} s: copy or export it again"
                    ) from error

    def _decode(self, position: int | None, size: int) -> Iterator[Block]:
        """Blocks of `size` samples or more. After a seek the `position` is `None`, and the first frame gives it."""
        queue = av.AudioFifo()
        held = 0
        may_change = self._format not in _EXACT_FORMATS and self._header is not Header.SOUND
        for frame in self._conform(self._frames()) if may_change else self._frames():
            if position is None:
                position = to_samples(self._seconds((frame.pts or 0) - self._origin), self.rate)
            frame.pts = None  # The queue would insist on a clock with no gaps.
            queue.write(frame)
            held += frame.samples
            if held >= size:
                yield position, _to_array(queue.read())
                position, held = position + held, 0
                _check_limit(position / self.rate)
        position = position or 0
        if held:
            yield position, _to_array(queue.read())
        self._check_end((position + held) / self.rate)

    def _conform(self, frames: Iterator[Any]) -> Iterator[Any]:
        """Joined files may change rate or channels midway. Bring every part to those of the first."""
        target = (self._codec.format, self._codec.layout, self.rate)
        shape, resampler = (self.rate, self.channels), None

        def convert(frame: Any) -> Iterator[Any]:
            for converted in resampler.resample(frame) if resampler else filter(None, [frame]):
                converted.pts, converted.time_base = frame and frame.pts, self._stream.time_base
                yield converted

        for frame in frames:
            if (frame.sample_rate, frame.layout.nb_channels) != shape:
                yield from convert(None)
                shape, resampler = (frame.sample_rate, frame.layout.nb_channels), av.AudioResampler(*target)
            yield from convert(frame)
        yield from convert(None)

    def _check_end(self, duration: Seconds) -> None:
        _check_limit(duration)
        reached = max(duration, self._clock()) if self._format in _GAPPED_FORMATS else duration
        if self._header is Header.TRUNCATED or reached < self._declared - _LENGTH_TOLERANCE:
            raise TruncatedError(duration)
        if not duration:
            raise RowError("is empty: it holds no samples")


def _check_limit(duration: Seconds) -> None:
    if duration > MAX_HOURS * 3600:
        raise RowError(f"lasts more than the {MAX_HOURS} hours that a recording may: split it")


def _to_array(frame: Any) -> np.ndarray:
    """Channels × samples, float32 with full scale at 1."""
    kind, silence, full_scale = _SAMPLE_FORMATS[frame.format.packed.name]
    channels = frame.layout.nb_channels
    if frame.format.is_planar:
        raw = np.stack([np.frombuffer(plane, kind, frame.samples) for plane in frame.planes[:channels]])
    else:
        raw = np.frombuffer(frame.planes[0], kind, frame.samples * channels).reshape(-1, channels).T
    samples = raw.astype(np.float32, order="C", copy=False)
    if full_scale != 1:
        return (samples - np.float32(silence)) * np.float32(1 / full_scale)
    if not np.isfinite(samples).all():
        raise RowError("is damaged: some of its samples are not finite numbers")
    return samples
