"""Where a row's transcript is: in the manifest, or in a file beside the recording."""

from pathlib import Path

from isogloss.corpus.segment import Segment
from isogloss.runtime.errors import RowError

MAX_BYTES = 16 << 20


def transcript_of(segment: Segment) -> str:
    """A row's `text`, or else that of the `.lab` or `.txt` file named like its recording. Raises `RowError`."""
    if segment.text and segment.text.strip():
        return segment.text
    for suffix in (".lab", ".txt", ".LAB", ".TXT"):
        if (file := segment.path.with_suffix(suffix)).is_file():
            if segment.start > 0 or segment.end is not None:
                raise RowError(f"it is part of a recording, but {file.name} transcribes the whole: give the row a text")
            return _read(file)
    raise RowError("it has no transcript: add a text column, or a .lab, .txt or TextGrid file beside the recording")


def _read(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise RowError(f"its transcript {file.name} is larger than {MAX_BYTES >> 20} MB")
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RowError(f"its transcript {file.name} cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise RowError(f"its transcript {file.name} is not in UTF-8: save it in that encoding") from error
    if "\0" in text:
        raise RowError(f"its transcript {file.name} is not in UTF-8: save it in that encoding")
    return text
