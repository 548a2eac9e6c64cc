"""The first pass over a corpus: where each row's speech is. It streams, so a row may be hours long."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from isogloss.corpus import decoding
from isogloss.corpus.audio import Seconds, Span
from isogloss.corpus.channels import require_one_voice
from isogloss.corpus.recording import unreadable
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.features.speech import BLOCK, detect_speech, detect_speech_in_blocks
from isogloss.runtime import cache
from isogloss.runtime.errors import NoSpeechError, RowError
from isogloss.runtime.parallel import parallel_map

Speech = tuple[Span, ...]

_LONGEST_IN_MEMORY: Seconds = 300.0
_REVISION = 1


def survey(segments: Sequence[Segment]) -> list[Speech | RowError]:
    """Each segment's stretches of speech, or the reason why it has none."""
    found: dict[Segment, Speech | RowError] = {}
    missing: dict[Path, list[Segment]] = defaultdict(list)
    for segment in dict.fromkeys(segments):
        try:
            stored = cache.get(_key(segment))
        except OSError as error:
            found[segment] = unreadable(error)
            continue
        if stored is None:
            missing[segment.path].append(segment)
        else:
            found[segment] = tuple(map(tuple, stored["speech"].tolist()))
    for results in parallel_map(_survey_recording, list(missing.values()), description="Finding speech"):
        found |= results
    return [found[segment] or NoSpeechError("no speech") for segment in segments]


def _key(segment: Segment) -> str:
    return cache.digest("speech", _REVISION, Excerpt(segment).source_key)


def _survey_recording(segments: list[Segment]) -> dict[Segment, Speech | RowError]:
    results = dict(_detect(segments))
    for segment, speech in results.items():
        if not isinstance(speech, RowError):
            cache.put(_key(segment), {"speech": np.array(speech).reshape(-1, 2)})
    return results


def _detect(segments: list[Segment]) -> Iterator[tuple[Segment, Speech | RowError]]:
    short = []
    for segment in segments:
        try:
            require_one_voice(segment)
            if segment.end is not None and segment.end - segment.start <= _LONGEST_IN_MEMORY:
                short.append(segment)
            else:
                yield segment, detect_speech_in_blocks(decoding.stream(segment, BLOCK))
        except RowError as error:
            yield segment, error.with_traceback(None)
    for segment, audio in decoding.load_all(short) if short else ():
        yield segment, audio if isinstance(audio, RowError) else detect_speech(audio)
