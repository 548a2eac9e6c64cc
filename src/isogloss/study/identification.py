"""An answer for every input, in the order given. Nothing but the answers is kept, in memory or on disk."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from pathlib import Path

import numpy as np

from isogloss.corpus import decoding
from isogloss.corpus.audio import Audio, Seconds
from isogloss.corpus.batches import by_recording
from isogloss.corpus.channels import choose_channels
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.errors import RowError
from isogloss.runtime.parallel import parallel_map
from isogloss.study.answer import Answer
from isogloss.study.listening import LONGEST_HEARD_WHOLE, hear_audio, hear_long
from isogloss.study.model import Model
from isogloss.study.scoring import hear_rows, needs_speech, score_rows

Channel = int | str | None
_Numbered = tuple[int, Segment]


def answer_each(model: Model, segments: Sequence[Segment], channel: Channel) -> Iterator[tuple[int, list[Answer]]]:
    """Each segment's position and its answers, one for each channel that is judged, as soon as they are known."""
    if pools_speakers(model, segments):
        yield from _answer_together(model, segments, channel)
        return
    holds_gil = any(feature.holds_gil for system in model.systems.values() for feature in system.features())
    work = partial(_answer_recording, model, channel)
    batches = by_recording(list(enumerate(segments)), itemgetter(1))
    for answers in parallel_map(work, batches, description="Identifying", holds_gil=holds_gil and len(batches) > 200):
        yield from answers.items()


def answer_audio(model: Model, sounds: Sequence[Audio]) -> list[Answer]:
    """The answers for audio in memory, whose `path` is its position."""
    return list(parallel_map(partial(_answer_sound, model), list(enumerate(sounds)), description="Identifying"))


def _answer_sound(model: Model, numbered: tuple[int, Audio]) -> Answer:
    position, audio = numbered
    samples = np.asarray(audio.samples, np.float32)
    segment = Segment(Path(), str(position), end=round(audio.duration, 3))
    if samples.ndim != 1 or not np.isfinite(samples).all():
        return Answer.of_failure(segment, RowError("must be one channel of finite samples"))
    return _answer_loaded(model, segment, Audio(samples, audio.rate))


def _answer_loaded(model: Model, segment: Segment, audio: Audio | RowError) -> Answer:
    try:
        if isinstance(audio, RowError):
            raise audio
        return Answer.of_scores(segment, model, hear_audio(model, segment, audio))
    except RowError as error:
        return Answer.of_failure(segment, error)


def pools_speakers(model: Model, segments: Sequence[Segment]) -> bool:
    """Whether an answer depends on the same speaker's other rows."""
    pooling = any(system.normalises_by_speaker for system in model.systems.values())
    return pooling and any(segment.speaker for segment in segments)


def _measured(segment: Segment) -> tuple[Segment, Seconds]:
    """The segment with its end spelled out, and its duration. Raises `RowError` if the recording does not hold it."""
    duration = decoding.duration_of(segment)
    return replace(segment, end=round(segment.start + duration, 3)) if segment.end is None else segment, duration


def _answer_recording(model: Model, channel: Channel, rows: list[_Numbered]) -> dict[int, list[Answer]]:
    sides = {position: choose_channels(segment, channel) for position, segment in rows}
    answers: dict[Segment, Answer] = {}
    short: dict[Segment, Segment] = {}
    for side in dict.fromkeys(side for chosen in sides.values() for side in chosen):
        shown = side
        try:
            shown, duration = _measured(side)
            if duration <= LONGEST_HEARD_WHOLE:
                short[side] = shown
            elif needs_speech(model.systems.values()):
                answers[side] = Answer.of_scores(shown, model, hear_long(model, side, duration))
            else:
                raise RowError(f"lasts {duration:.0f} s, but this model judges single words: give their start and end")
        except RowError as error:
            answers[side] = Answer.of_failure(shown, error)
    answers |= {side: _answer_loaded(model, short[side], audio) for side, audio in decoding.load_all(list(short))}
    return {position: [answers[side] for side in chosen] for position, chosen in sides.items()}


def _answer_together(model: Model, segments: Sequence[Segment], channel: Channel) -> Iterator[tuple[int, list[Answer]]]:
    """A speaker's range is known only from all their rows, whose features therefore go through the cache."""
    systems = model.systems.values()
    sides = [choose_channels(segment, channel) for segment in segments]
    answers: dict[Segment, Answer] = {}
    shown: dict[Segment, Segment] = {}
    for side in (side for chosen in sides for side in chosen):
        try:
            shown[side], _ = _measured(side)
        except RowError as error:
            answers[side] = Answer.of_failure(side, error)
    found = dict(zip(shown, hear_rows(systems, list(shown)), strict=True))
    answers |= {side: Answer.of_failure(shown[side], why) for side, why in found.items() if isinstance(why, RowError)}
    if excerpts := [excerpt for excerpt in found.values() if isinstance(excerpt, Excerpt)]:
        raw = score_rows(systems, excerpts)
        for row, excerpt in enumerate(excerpts):
            answers[excerpt.segment] = Answer.of_scores(shown[excerpt.segment], model, raw.take(np.array([row])))
    yield from enumerate([answers[side] for side in chosen] for chosen in sides)
