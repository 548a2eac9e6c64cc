"""Praat's formants at given times, by Burg's method with Praat's standard settings.

Praat looks for five formants under 5,000 Hz in a low voice, and under 5,500 Hz in a high one. Both are measured here,
so that the choice can be made once for each speaker. In audio that stops at 4 kHz some of those formants would be
made up, so there the ceiling and the number of formants come down in proportion.
"""

from collections.abc import Sequence

import numpy as np

from isogloss.corpus.audio import Audio, Seconds, to_samples
from isogloss.features.spectrum import band_energies, hann, split_frames
from isogloss.runtime.cache import Arrays

HIGH_VOICE = 165.0
"""The median pitch, in hertz, above which a speaker gets the higher ceiling."""

_WIDE = ((5.0, 5000.0), (5.0, 5500.0))
_NARROW = ((4.0, 4000.0), (3.5, 3850.0))
_SNIPPET: Seconds = 0.06  # A little more than the 50 ms that Praat's Gaussian window of "25 ms" covers.
_NARROW_DB = 30.0


def is_narrowband(audio: Audio) -> bool:
    """Whether there is next to nothing between 4.5 and 5.5 kHz, compared with the band from 2.4 to 3.4 kHz."""
    if audio.rate < 11_000:
        return True
    hertz = np.fft.rfftfreq(512, 1 / audio.rate)[:, None]
    filters = (np.abs(hertz - np.array([2900, 5000])) < 500).astype(np.float32)
    inside, outside = band_energies(split_frames(audio.samples, 512, 512), hann(512), filters).sum(axis=0)
    return bool(outside < inside * 10 ** (-_NARROW_DB / 10))


def measure_formants(audio: Audio, *, times: Sequence[Seconds]) -> Arrays:
    """`f0` at each time, `formants` (2 × times × 3) and their `ceilings`, for a low and a high voice. NaN is undefined.

    Praat is given only the sound around each time, end to end, with a step that puts one frame on each.
    """
    import parselmouth

    size = to_samples(_SNIPPET, audio.rate)
    padded = np.pad(audio.samples, (size // 2, size))
    snippets = padded.take(
        np.array([to_samples(time, audio.rate) for time in times])[:, None] + np.arange(size), mode="clip"
    )
    sound, step = parselmouth.Sound(snippets.ravel().astype(float), audio.rate), size / audio.rate
    settings = _NARROW if is_narrowband(audio) else _WIDE
    tracks = [sound.to_formant_burg(step, count, ceiling) for count, ceiling in settings]
    formants = [
        [[track.get_value_at_time(number, time) for number in (1, 2, 3)] for time in track.xs()] for track in tracks
    ]
    f0 = sound.to_pitch_ac(step).selected_array["frequency"]
    return {
        "f0": np.where(f0 > 0, f0, np.nan),
        "formants": np.array(formants),
        "ceilings": np.array([ceiling for _, ceiling in settings]),
    }
