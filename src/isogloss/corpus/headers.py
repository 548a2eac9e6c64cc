"""What a file's own bytes say about its length, where FFmpeg is silent or believes a wrong header."""

import mmap
import re
from enum import Enum, auto
from typing import BinaryIO

# Recorders that cannot go back to the header write about 2**31 or 2**32 in place of a length.
_PLACEHOLDERS = (range(0x7FFF_0000, 0x8000_0100), range(0xFFFF_0000, 1 << 32))
_CHUNK_NAME = re.compile(rb"[A-Za-z_][ -~]{3}")
_OGG_PAGE = b"OggS\0"
_OGG_BYTES_SEARCHED = 1 << 24
_LONGEST_OGG_PAGE = 65_307
_MISCOUNTED_BYTES = 64


class Header(Enum):
    """How a header's length relates to the file."""

    SOUND = auto()
    UNRELIABLE = auto()
    """The length is absent or too short, so the audio runs to the end of the file."""
    TRUNCATED = auto()
    UNCHECKED = auto()


def inspect_header(file: BinaryIO, size: int) -> Header:
    """Judge a WAV, SPHERE, Ogg or MP3 file of `size` bytes."""
    head = _read(file, 0, 1024)
    if head[:4] == b"RIFF" and head[8:12] == b"WAVE":
        return _inspect_wav(file, size)
    if head.startswith(b"NIST_1A"):
        return _inspect_sphere(head, size)
    if head.startswith(b"OggS"):
        return _inspect_ogg(file)
    return _inspect_mp3(file, head, size)


def _read(file: BinaryIO, offset: int, count: int) -> bytes:
    file.seek(offset)
    return file.read(count)


def _inspect_wav(file: BinaryIO, size: int) -> Header:
    offset = 12
    while _CHUNK_NAME.match(chunk := _read(file, offset, 8)):
        length = int.from_bytes(chunk[4:], "little")
        offset += 8 + length
        if chunk.startswith(b"data"):
            if any(length in placeholder for placeholder in _PLACEHOLDERS):
                return Header.UNRELIABLE
            if offset > size:
                # The file is whole if its outer length is right, or if the writer counted the header as samples.
                whole = int.from_bytes(_read(file, 4, 4), "little") + 8 == size or offset - size <= _MISCOUNTED_BYTES
                return Header.UNRELIABLE if whole else Header.TRUNCATED
            # Not every writer pads an odd chunk.
            ends = {offset, offset + length % 2}
            return Header.SOUND if any(_is_trailer(file, end, size) for end in ends) else Header.UNRELIABLE
        offset += length % 2
    return Header.UNCHECKED


def _is_trailer(file: BinaryIO, offset: int, size: int) -> bool:
    """Whether what follows the samples is nothing, a tag or a chunk, and not more samples."""
    chunk = _read(file, offset, 8)
    fits = offset + 8 + int.from_bytes(chunk[4:], "little") <= size + 1
    return len(chunk) < 8 or chunk[:3] in (b"ID3", b"TAG") or (fits and bool(_CHUNK_NAME.match(chunk)))


def _inspect_sphere(head: bytes, size: int) -> Header:
    fields = dict(re.findall(rb"(sample_count|sample_n_bytes|channel_count) -\w+ (\d+)", head))
    if len(fields) < 3 or b"embedded-" in head:
        return Header.UNCHECKED
    one_channel = int(fields[b"sample_count"]) * int(fields[b"sample_n_bytes"])
    stated, present = one_channel * int(fields[b"channel_count"]), size - len(head)
    if present == stated:
        return Header.SOUND
    # Some two-channel releases count the samples of both channels together.
    return Header.UNRELIABLE if present > stated or present == one_channel else Header.TRUNCATED


def _inspect_ogg(file: BinaryIO) -> Header:
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        # The last page must be whole. It need not be marked as the last: messengers and browsers leave that out.
        start = data.rfind(_OGG_PAGE, max(0, len(data) - 2 * _LONGEST_OGG_PAGE))
        page = data[start:]
        if start < 0 or len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]]):
            return Header.TRUNCATED
        # Joined files end under another serial number than they begin with, or at least open a second time.
        joined = page[14:18] != data[14:18] or data.find(_OGG_PAGE + b"\x02", 1, _OGG_BYTES_SEARCHED) > 0
        return Header.UNRELIABLE if joined else Header.SOUND


def _inspect_mp3(file: BinaryIO, head: bytes, size: int) -> Header:
    tag = 10 + sum(byte << shift for byte, shift in zip(head[6:10], (21, 14, 7, 0), strict=False))
    offset = tag if head.startswith(b"ID3") else 0
    frame = _read(file, offset, 64)
    xing = re.search(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f]....(....)", frame, re.DOTALL)
    if not frame.startswith(b"\xff") or not xing:
        return Header.UNCHECKED
    surplus = size - offset - int.from_bytes(xing[1], "big")
    # Encoders disagree by a frame on what they count, and a tag may follow the last frame.
    if surplus < -2048 - offset:
        return Header.TRUNCATED
    return Header.SOUND if surplus <= 2048 else Header.UNRELIABLE


def mp3_rates_differ(one: bytes, other: bytes) -> bool:
    """Whether two MP3 frames have different sampling rates, which their version and two more bits give."""
    rates = {(frame[1] & 0x18, frame[2] & 0x0C) for frame in (one, other) if len(frame) > 2 and frame[0] == 0xFF}
    return len(rates) > 1
