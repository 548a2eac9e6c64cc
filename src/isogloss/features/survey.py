"""The first pass over a corpus: where each row's speech is. It streams, so a row may be hours long."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from isogloss.corpus import decoding
from isogloss.corpus.audio import Seconds, Span
from isogloss.corpus.batches import by_recording
from isogloss.corpus.channels import require_one_voice
from isogloss.corpus.recording import unreadable
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.features.speech import BLOCK, detect_speech, detect_speech_in_blocks
from isogloss.features.store import FEWEST_TO_SHARE, Feature
from isogloss.runtime import cache
from isogloss.runtime.errors import NoSpeechError, RowError, attempt
from isogloss.runtime.parallel import parallel_map

Speech = tuple[Span, ...]

LONGEST_IN_MEMORY: Seconds = 120.0

_REVISION = 1


def survey(segments: Sequence[Segment], *, also: Sequence[Feature] = ()) -> list[Speech | RowError]:
    """Each segment's stretches of speech, or the reason why it has none.

    Features of whole rows that are named in `also` are cached on the way, for the rows that are not streamed.
    """
    found: dict[Segment, Speech | RowError] = {}
    missing = []
    for segment in dict.fromkeys(segments):
        try:
            stored = cache.get(_key(segment))
        except OSError as error:
            found[segment] = unreadable(error)
            continue
        if stored is None:
            missing.append(segment)
        else:
            found[segment] = tuple(map(tuple, stored["speech"].tolist()))
    batches = by_recording(missing, lambda segment: segment, fewest=FEWEST_TO_SHARE)
    for results in parallel_map(partial(_survey_recording, also), batches, description="Finding speech"):
        found |= results
    return [found[segment] or NoSpeechError("no speech") for segment in segments]


def _key(segment: Segment) -> str:
    return cache.digest("speech", _REVISION, Excerpt(segment).source_key)


def _survey_recording(also: Sequence[Feature], segments: list[Segment]) -> dict[Segment, Speech | RowError]:
    results = dict(_detect(segments, also))
    for segment, speech in results.items():
        if not isinstance(speech, RowError):
            cache.put(_key(segment), {"speech": np.array(speech).reshape(-1, 2)})
    return results


def _detect(segments: list[Segment], also: Sequence[Feature]) -> Iterator[tuple[Segment, Speech | RowError]]:
    short = []
    for segment in segments:
        try:
            require_one_voice(segment)
            if decoding.duration_of(segment) <= LONGEST_IN_MEMORY:
                short.append(segment)
            else:
                yield segment, detect_speech_in_blocks(decoding.stream(segment, BLOCK))
        except RowError as error:
            yield segment, error.with_traceback(None)
    for segment, audio in decoding.load_all(short):
        if isinstance(audio, RowError):
            yield segment, audio
            continue
        for feature in also:
            attempt(feature.keep, Excerpt(segment), audio)
        yield segment, detect_speech(audio)
