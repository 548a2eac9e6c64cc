"""Audio from a pipe, decoded as it arrives."""

from collections.abc import Iterator
from typing import BinaryIO, Literal

import av

from isogloss.corpus.audio import Audio, Hertz
from isogloss.runtime.errors import IsoglossError

RawEncoding = Literal["mulaw", "alaw", "s16le"]


class _Pipe:
    """Hands over whatever bytes have arrived, where a buffered read would wait for more, and offers no seeking."""

    def __init__(self, source: BinaryIO) -> None:
        self.read = getattr(source, "read1", source.read)


def decode_pipe(source: BinaryIO, *, raw: RawEncoding | None = None, rate: Hertz = 8000) -> Iterator[Audio]:
    """Chunks of the channels' mix: of headerless samples at `rate`, or of any format with a header."""
    options = {"protocol_whitelist": "none", "probesize": "32", "analyzeduration": "1", "max_probe_packets": "1"}
    if raw:
        options["sample_rate"] = str(rate)
    try:
        with av.open(_Pipe(source), "r", format=raw, container_options=options) as container:
            if not container.streams.audio:
                raise IsoglossError("Standard input has no audio track.")
            to_mono = av.AudioResampler("flt", "mono")
            for frame in container.decode(audio=0):
                yield from (Audio(mono.to_ndarray()[0], mono.sample_rate) for mono in to_mono.resample(frame))
    except av.FFmpegError as error:
        raise IsoglossError(
            "Standard input cannot be decoded: if it has no header, give --raw mulaw, alaw or s16le, and --rate."
        ) from error
