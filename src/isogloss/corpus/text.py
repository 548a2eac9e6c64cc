"""Users' text files, however their editor saved them."""

import gzip
import re
import unicodedata
import zlib
from pathlib import Path

from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike

MAX_BYTES = 1 << 30

# What Cyrillic, Chinese or damaged UTF-8 look like as Windows-1252, and Western words never do.
_GARBLED = re.compile(r"[\xa1-\xff]{4}|[\xc2\xc3][\xa1-\xbf]")


def read_bytes(path: PathLike) -> bytes:
    """A file's contents, unpacked if its name ends in `.gz`."""
    try:
        with gzip.open(path) if Path(path).suffix.lower() == ".gz" else Path(path).open("rb") as file:
            data = bytearray()
            while len(data) <= MAX_BYTES and (chunk := file.read(1 << 22)):
                data += chunk
    except FileNotFoundError as error:
        raise IsoglossError(f"There is no file {path}: check the path.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise IsoglossError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    if len(data) > MAX_BYTES:
        raise IsoglossError(f"{path} is larger than the {MAX_BYTES >> 30} GB that a table or text may be: split it.")
    return bytes(data)


def read_text(path: PathLike) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with `\\n` for every line end."""
    from bs4.dammit import UnicodeDammit

    data = read_bytes(path)
    if not data:
        return ""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    text = decoded.unicode_markup or ""
    is_unicode = (decoded.original_encoding or "utf").startswith("utf")
    if "\0" in text or (not is_unicode and _GARBLED.search(text)):
        raise IsoglossError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def tidy(text: str) -> str:
    """Text without stray or invisible spaces at its ends, and with one code for each accented letter."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\xa0", " ")).strip().strip("\u200b").strip()


def fold(name: str) -> str:
    """A key under which names match in any letter case, with a space, hyphen or underscore between words."""
    return re.sub(r"[\s_-]+", "_", tidy(name).casefold())
