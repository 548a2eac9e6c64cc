"""The one feature that the audit reads: how a row was recorded, and a coarse picture of what it holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from isogloss.corpus import decoding
from isogloss.corpus.audio import Audio, Seconds, to_samples
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.features.spectrum import band_energies, hann, power_spectrum, split_frames
from isogloss.features.store import Feature, extract
from isogloss.features.survey import LONGEST_IN_MEMORY
from isogloss.runtime.cache import Arrays
from isogloss.runtime.errors import RowError

HEARD: Seconds = LONGEST_IN_MEMORY
"""Only this much of a row, from its start, is measured."""

_RATE, _FRAME, _HOP = 8_000, 512, 128
FRAME: Seconds = _FRAME / _RATE
HOP: Seconds = _HOP / _RATE

# The lowest bands show hum and rumble. The others survive a telephone and any codec, so they identify a recording.
BAND_EDGES = np.concatenate([[20, 80, 140, 210], np.geomspace(300, 3300, 25)])
TELEPHONE_BANDS = slice(4, None)

_FLOOR = 1e-14
_SPECTRUM_FRAMES = 48
_BANDWIDTH_RANGE_DB = 55
_SHORTEST_WITH_PAUSES: Seconds = 1.5
_DYNAMIC_RANGE_DB = 30


@dataclass(frozen=True, eq=False)
class Profile:
    """Levels are in dB of full scale, and NaN where a row is too short to have them. `clipped` is a share."""

    excerpt: Excerpt
    duration: Seconds
    peak: float
    clipped: float
    loudness: float
    noise_floor: float
    bandwidth: float
    sketch: np.ndarray

    @property
    def bands(self) -> np.ndarray:
        """Frames × bands in dB, which stay in the cache until they are needed."""
        return PROFILE.of(self.excerpt)["bands"].astype(np.float32)


def measure_recording(audio: Audio) -> Arrays:
    """The numbers of a `Profile`, its sketch and its bands."""
    narrow = audio.resampled(_RATE).samples
    narrow = np.pad(narrow - (narrow.mean() if len(narrow) else 0), (0, max(0, _FRAME - len(narrow))))
    frames = split_frames(narrow, _FRAME, _HOP)
    levels = _decibels(np.einsum("ij,ij->i", frames, frames) / _FRAME)
    band_of_bin = np.digitize(np.fft.rfftfreq(_FRAME, 1 / _RATE), BAND_EDGES) - 1
    filters = (band_of_bin[:, None] == np.arange(len(BAND_EDGES) - 1)).astype(np.float32)
    bands = _decibels(band_energies(frames, hann(_FRAME), filters) / _FRAME**2)
    loudness = np.percentile(levels[levels >= levels.max() - 50], 90)
    noise_floor = np.percentile(levels, 5) if audio.duration >= _SHORTEST_WITH_PAUSES else np.nan
    loud_times = np.flatnonzero(levels >= loudness - _DYNAMIC_RANGE_DB) * HOP
    peak = np.ptp(audio.samples) / 2
    numbers = [_decibels(peak**2), _clipped_share(audio.samples), loudness, noise_floor, _bandwidth(audio, loud_times)]
    return {"numbers": np.array(numbers, np.float64), "sketch": _sketch(bands), "bands": bands.astype(np.float16)}


PROFILE = Feature(measure_recording, scope="row")


def contours(bands: np.ndarray) -> np.ndarray:
    """The telephone bands' levels under each one's own peak, without the depths that codecs and noise fill in."""
    telephone = bands[:, TELEPHONE_BANDS]
    return np.maximum(telephone - telephone.max(axis=0), -_DYNAMIC_RANGE_DB) + _DYNAMIC_RANGE_DB


def _sketch(bands: np.ndarray) -> np.ndarray:
    """How the bands' changes correlate, which no gain, filter, delay or added silence alters."""
    padded = np.pad(contours(bands), ((3, 3), (0, 0)))
    changes = padded[3:] - padded[:-3]
    changes /= np.maximum(np.linalg.norm(changes, axis=0), 1e-6)
    return (changes.T @ changes)[np.triu_indices(changes.shape[1], 1)].astype(np.float32)


def _decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, _FLOOR))


def _clipped_share(samples: np.ndarray) -> float:
    """The share of samples on a flat top, or at full scale, where a lossy codec has rippled the top."""
    size = np.abs(samples)
    peak = size.max()
    flat = np.count_nonzero(size >= (min(0.9999 * peak, 0.99) if peak < 2 else 0.9999 * peak))
    return flat / len(samples) if flat >= 10 else 0.0


def _bandwidth(audio: Audio, times: np.ndarray) -> float:
    """The highest frequency at which the mean spectrum at these times comes within 55 dB of its peak."""
    size = to_samples(FRAME / 4, audio.rate)
    frames = split_frames(np.pad(audio.samples, (0, size)), size, 1)
    chosen = times[np.linspace(0, len(times) - 1, min(len(times), _SPECTRUM_FRAMES)).astype(int)] + FRAME / 2
    starts = np.minimum((chosen * audio.rate).astype(int), len(frames) - 1)
    spectrum = _decibels(power_spectrum(frames[starts], hann(size), size).mean(axis=0))[2:]
    return float((2 + np.flatnonzero(spectrum >= spectrum.max() - _BANDWIDTH_RANGE_DB)[-1]) * audio.rate / size)


def _head(segment: Segment) -> tuple[Excerpt, Seconds] | RowError:
    try:
        duration = decoding.duration_of(segment)
    except RowError as error:
        return error.with_traceback(None)
    return Excerpt(segment if duration <= HEARD else replace(segment, end=segment.start + HEARD)), duration


def profile_rows(
    segments: Sequence[Segment], also: Sequence[Feature] = ()
) -> tuple[dict[int, Profile], dict[int, RowError]]:
    """By position: the profile of each row that can be read, and the reason for each other one.

    The features in `also` share the decoding. If they fail, that is for whoever needs them to report.
    """
    heads = dict(enumerate(map(_head, segments)))
    failures = {row: head for row, head in heads.items() if isinstance(head, RowError)}
    readable = {row: head for row, head in heads.items() if not isinstance(head, RowError)}
    rows = list(readable)
    wanted: list[tuple[Sequence[Feature], Excerpt]] = [([PROFILE], excerpt) for excerpt, _ in readable.values()]
    wanted += [(also, excerpt) for excerpt, duration in readable.values() if duration <= HEARD]
    failed = extract(wanted, description="Checking recordings")
    failures |= {row: failed[position] for position, row in enumerate(rows) if position in failed}
    profiles = {}
    for row, (excerpt, duration) in readable.items():
        if row not in failures:
            arrays = PROFILE.of(excerpt)
            peak, clipped, loudness, noise_floor, bandwidth = arrays["numbers"].tolist()
            profiles[row] = Profile(
                excerpt, duration, peak, clipped, loudness, noise_floor, bandwidth, arrays["sketch"]
            )
    return profiles, failures
