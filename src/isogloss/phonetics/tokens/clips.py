"""Cutting tokens out of their recordings as WAV files."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from isogloss.corpus import decoding
from isogloss.corpus.segment import Segment
from isogloss.corpus.wav import write_wav
from isogloss.runtime.errors import RowError
from isogloss.runtime.parallel import parallel_map


def cut_clips(files: Mapping[Path, Segment]) -> dict[Path, RowError]:
    """Write each segment to its file, decoding a recording once, and return the reason for each that failed."""
    by_recording: dict[Path, dict[Segment, Path]] = defaultdict(dict)
    for file, segment in files.items():
        by_recording[segment.path][segment] = file
    failed = parallel_map(_cut_recording, list(by_recording.values()), description="Clips")
    return {file: error for errors in failed for file, error in errors.items()}


def _cut_recording(files: dict[Segment, Path]) -> dict[Path, RowError]:
    failures = {}
    for segment, audio in decoding.load_all(list(files)):
        if isinstance(audio, RowError):
            failures[files[segment]] = audio
        else:
            write_wav(files[segment], audio)
    return failures
