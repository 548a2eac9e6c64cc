"""Changes to whole sets of contours: scaling, stylisation, augmentation and occlusion."""

from dataclasses import replace

import numpy as np

from isogloss.features.contour_set import SAMPLES, TYPICAL_SPREAD, ContourSet, sample_at

STYLISED_POINTS = 30
UNIT_RANGE = 12.0
"""A token scaled from 0 to 1 is kept as one octave, so that what follows may think in semitones."""

_TIME = np.linspace(0, 1, SAMPLES)
_SMOOTHING_SAMPLES = 1.5


def scale_each(contours: ContourSet) -> ContourSet:
    """Stretch each token from its own lowest pitch to its highest. Its height and range are lost."""
    above = contours.pitch - contours.pitch.min(axis=1, keepdims=True)
    scaled = UNIT_RANGE * above / np.maximum(above.max(axis=1, keepdims=True), 1e-6)
    return replace(contours, pitch=scaled).alone()


def as_one_voice(contours: ContourSet) -> ContourSet:
    """Put every token in one fixed range, so that pitch and duration are absolute."""
    ones = np.ones(len(contours))
    return replace(contours, speaker=np.zeros(len(ones), int), middle=0 * ones, spread=TYPICAL_SPREAD * ones, pace=ones)


def stylise(contours: ContourSet, points: int) -> ContourSet:
    """Keep the ends and the samples of largest slope change, `points` in all; interpolate between them, and smooth.

    This is Althaus's adaptation of Nencheva, Piazza and Lew-Williams (2021).
    """
    from scipy.ndimage import gaussian_filter1d

    bends = np.pad(np.abs(np.diff(contours.pitch, 2)), ((0, 0), (1, 1)), constant_values=np.inf)
    kept = np.sort(np.argsort(-bends, kind="stable")[:, :points])
    lines = [np.interp(np.arange(SAMPLES), at, pitch[at]) for pitch, at in zip(contours.pitch, kept, strict=True)]
    joined = np.array(lines, np.float32).reshape(-1, SAMPLES)
    return replace(contours, pitch=gaussian_filter1d(joined, _SMOOTHING_SAMPLES, mode="nearest"))


def perturb(contours: ContourSet, random: np.random.Generator, strength: float = 1.0) -> ContourSet:
    """Each token as another speaker might say it: with another range, height, declination, timing and stress."""

    def noise(deviation: float) -> np.ndarray:
        return strength * deviation * random.standard_normal((len(contours), 1), np.float32)

    start, cut = strength * np.array([0.08, 0.15])[:, None, None] * random.random((2, len(contours), 1)) ** 2
    warped = np.clip(_TIME + noise(0.05) * np.sin(np.pi * _TIME), 0, 1)
    positions = start + (1 - cut - start) * warped
    pitch, intensity = sample_at(contours.pitch, positions), sample_at(contours.intensity, positions)
    mean = pitch.mean(axis=1, keepdims=True)
    intensity = intensity * np.exp(noise(0.3)) + noise(5) * (_TIME - 0.5)
    return replace(
        contours,
        pitch=mean + (pitch - mean) * np.exp(noise(0.3)) + noise(0.4) + noise(1) * (_TIME - 0.5),
        intensity=intensity - intensity.max(axis=1, keepdims=True),
        unvoiced=sample_at(contours.unvoiced, positions),
        duration=contours.duration * np.exp(noise(0.15)[:, 0]),
        lead=contours.lead * np.exp(noise(0.2)[:, 0]),
        tail=contours.tail * np.exp(noise(0.2)[:, 0]),
    )


def occlude(contours: ContourSet, samples: slice) -> ContourSet:
    """Replace some samples by the mean across tokens for each time slot, pitch being taken within each range."""
    pitch, intensity, unvoiced = contours.pitch.copy(), contours.intensity.copy(), contours.unvoiced.copy()
    height = (contours.relative / contours.spread[:, None])[:, samples].mean(axis=0)
    pitch[:, samples] = contours.middle[:, None] + contours.spread[:, None] * height
    intensity[:, samples] = contours.intensity[:, samples].mean(axis=0)
    unvoiced[:, samples] = contours.unvoiced[:, samples].mean(axis=0)
    return replace(contours, pitch=pitch, intensity=intensity, unvoiced=unvoiced)
