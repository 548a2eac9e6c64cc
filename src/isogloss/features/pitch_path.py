"""The search through pitch candidates, with the costs of Boersma (1993) for frames 10 ms apart."""

import numpy as np
from numba import njit

_VOICING_THRESHOLD = 0.4
_SILENCE_THRESHOLD = 0.03
_OCTAVE_COST = 0.04  # Praat's 0.01 follows the subharmonics of reverberant and rough voices.
_OCTAVE_JUMP_COST = 0.7
_VOICING_CHANGE_COST = 0.14


@njit(cache=True, nogil=True)
def best_path(
    frequency: np.ndarray, strength: np.ndarray, intensity: np.ndarray, floor: float, ceiling: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's frequency (NaN without voice) and strength along the best path between `floor` and `ceiling`."""
    frames, unvoiced = frequency.shape
    octaves = np.log2(np.maximum(frequency, np.float32(1)))
    middle = np.log2(floor * ceiling) / 2
    loudest = intensity.max()
    total = np.full((frames, unvoiced + 1), -np.inf)
    came_from = np.zeros((frames, unvoiced + 1), np.int8)
    for frame in range(frames):
        for state in range(unvoiced + 1):
            if state == unvoiced:
                amplitude = 10 ** ((intensity[frame] - loudest) / 20)
                merit = _VOICING_THRESHOLD + max(0.0, 2 - amplitude * (1 + _VOICING_THRESHOLD) / _SILENCE_THRESHOLD)
            elif floor <= frequency[frame, state] <= ceiling:
                merit = strength[frame, state] - _OCTAVE_COST * (middle - octaves[frame, state])
            else:
                continue
            best = -np.inf if frame else 0.0
            for before in range(unvoiced + 1 if frame else 0):
                if state != unvoiced and before != unvoiced:
                    cost = _OCTAVE_JUMP_COST * abs(octaves[frame, state] - octaves[frame - 1, before])
                else:
                    cost = 0.0 if state == before else _VOICING_CHANGE_COST
                if total[frame - 1, before] - cost > best:
                    best = total[frame - 1, before] - cost
                    came_from[frame, state] = before
            total[frame, state] = best + merit

    f0, periodicity = np.full(frames, np.nan), np.zeros(frames)
    chosen = int(total[-1].argmax())
    for frame in range(frames - 1, -1, -1):
        if chosen != unvoiced:
            f0[frame], periodicity[frame] = frequency[frame, chosen], strength[frame, chosen]
        chosen = came_from[frame, chosen]
    return f0, periodicity
