"""Hearing no more of a recording than its answer needs: windows from all over it, until they agree."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from isogloss.corpus import decoding
from isogloss.corpus.audio import Audio, Seconds
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.features.speech import detect_speech
from isogloss.runtime.errors import NoSpeechError, RowError
from isogloss.study.model import Model
from isogloss.study.scoring import RawScores, needs_speech, score_windows, window_of

LONGEST_HEARD_WHOLE: Seconds = 120.0
"""A longer segment is sampled by seeking, so that neither time nor memory grows with it."""

_FEWEST_WINDOWS, _FEWEST_OF_LONG, _MOST_WINDOWS = 2, 5, 24
_SETTLED_PROBABILITY = 0.98
_SETTLED_STANDARD_ERRORS = 3.0
_GLIMPSE_IN_WINDOWS = 1.3


def spread_order(count: int) -> list[int]:
    """0 … count − 1, in an order of which every beginning covers the range evenly: the golden ratio's multiples."""
    return np.argsort(np.argsort((0.5 + np.arange(count) * 0.6180339887498949) % 1)).tolist()


def hear_audio(model: Model, segment: Segment, audio: Audio) -> RawScores:
    """The scores of a segment that is in memory. Raises `RowError` if there are none."""
    windows = speech_of(model, segment, audio).windows(window_of(model.systems.values()))
    return _until_settled(model, (windows[index] for index in spread_order(len(windows))), _FEWEST_WINDOWS)


def hear_long(model: Model, segment: Segment, duration: Seconds) -> RawScores:
    """The same for a long segment on disk."""
    return _until_settled(model, _glimpsed_speech(model, segment, duration), _FEWEST_OF_LONG)


def speech_of(model: Model, segment: Segment, audio: Audio) -> Excerpt:
    """All that the model would hear of this audio."""
    systems = model.systems.values()
    speech = detect_speech(audio) if any(system.needs_speech for system in systems) else ()
    if not speech and needs_speech(systems):
        raise NoSpeechError("no speech")
    return Excerpt(segment, speech, audio=audio)


def _glimpsed_speech(model: Model, segment: Segment, duration: Seconds) -> Iterator[Excerpt]:
    count = math.ceil(duration / (_GLIMPSE_IN_WINDOWS * window_of(model.systems.values())))
    length = duration / count
    for audio in decoding.glimpses(segment, (index * length for index in spread_order(count)), length):
        if speech := detect_speech(audio):
            yield Excerpt(segment, speech, audio=audio)


def _until_settled(model: Model, windows: Iterable[Excerpt], fewest: int) -> RawScores:
    heard: list[RawScores] = []
    failure: RowError = NoSpeechError("no speech")
    for window in windows:
        try:
            heard.append(score_windows(model.systems.values(), [window]))
        except RowError as error:
            failure = error
            continue
        if len(heard) == _MOST_WINDOWS or (len(heard) >= fewest and _is_settled(model, RawScores.join(heard))):
            break
    if not heard:
        raise failure
    return RawScores.join(heard).as_one_row()


def _is_settled(model: Model, windows: RawScores) -> bool:
    """Whether the best class is all but certain, and its lead over each rival is steady from window to window."""
    count = len(windows.durations)
    _, decisions = model.decide(windows.as_one_row())
    if decisions.probability[0] < _SETTLED_PROBABILITY:
        return False
    log_chances = np.log(model.decide(windows)[1].probabilities + np.finfo(float).tiny)
    leads = log_chances[:, decisions.best] - log_chances[:, model.policy.in_question(model.classes)]
    return bool((leads.mean(axis=0) >= _SETTLED_STANDARD_ERRORS * leads.std(axis=0, ddof=1) / math.sqrt(count)).all())
