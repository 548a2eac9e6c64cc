"""A contour as one short vector, in which plain distance says how unlike two tones sound.

The weights in this file set each cue's share of that distance.
"""

import numpy as np

from isogloss.features.contour_set import ContourSet

_POINTS = 12


def shape_vectors(contours: ContourSet) -> np.ndarray:
    """The movement of pitch, which needs no knowledge of the speaker: its shape, its slopes and its size."""
    points = _pitch_points(contours)
    shape = points - points.mean(axis=1, keepdims=True)
    size = shape.std(axis=1, keepdims=True)
    # Movements well under a semitone are not heard as a shape, so they are not blown up into one.
    outline = shape / np.sqrt(size**2 + 1)
    return np.hstack([0.43 * outline, 0.29 * np.arcsinh(2 * np.diff(points)), 0.7 * np.log(size + 0.5)])


def height_vectors(contours: ContourSet) -> np.ndarray:
    """Where the pitch lies within the speaker's range."""
    heights = (_pitch_points(contours) - contours.middle[:, None]) / contours.spread[:, None]
    return np.column_stack([0.29 * heights, heights.mean(axis=1)])


def pitchless_vectors(contours: ContourSet) -> np.ndarray:
    """The course of intensity, where creak and gaps lie, and the lengths of the voiced and voiceless parts."""
    even = np.ones_like(contours.intensity)
    return np.column_stack(
        [
            0.045 * _pooled(np.maximum(contours.intensity, -40), even, 8),
            0.5 * _pooled(contours.unvoiced, even, 4),
            np.log(contours.duration),
            6 * contours.lead,
            2 * contours.tail,
        ]
    )


def tempo_vectors(contours: ContourSet) -> np.ndarray:
    """Duration against the speaker's usual."""
    return 1.4 * np.log(contours.duration / contours.pace)[:, None]


def movement(contours: ContourSet) -> np.ndarray:
    """The standard deviation of each token's pitch, in semitones."""
    return _pitch_points(contours).std(axis=1)


def _pitch_points(contours: ContourSet) -> np.ndarray:
    return _pooled(contours.pitch, contours.salience, _POINTS)


def _pooled(values: np.ndarray, weights: np.ndarray, points: int) -> np.ndarray:
    """Each row's means over `points` stretches of equal weight, so that weak edges hardly shift the rest."""
    values, weights = values.astype(float), weights / weights.sum(axis=1, keepdims=True, dtype=float)
    # Laid end to end, row n covers the weights from n to n + 1, and one interpolation serves them all.
    total_weight, total = (np.concatenate([[0], np.cumsum(each)]) for each in (weights, weights * values))
    edges = np.arange(len(values))[:, None] + np.linspace(0, 1, points + 1)
    return np.diff(np.interp(edges, total_weight, total)) * points
