"""Band energies from an FFT that transforms many frames abreast, one in each lane of the vector units.

The window, the transform and the filters all work on one block that stays in the processor's cache.
"""

from functools import lru_cache

import numpy as np
from numba import njit

Plan = tuple[np.ndarray, np.ndarray, np.ndarray]

_LANES = 32


def fast_band_energies(frames: np.ndarray, window: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """As `spectrum.band_energies`, for an FFT whose size is a power of two."""
    energies = np.empty((len(frames), filters.shape[1]), np.float32)
    used = filters != 0
    reach = np.column_stack([used.argmax(axis=0), len(filters) - used[::-1].argmax(axis=0)]).astype(np.uint64)
    _band_energies(frames, window, _plan(len(filters) - 1), filters, reach, energies)
    return energies


@lru_cache(maxsize=8)
def _plan(half: int) -> Plan:
    """The bit-reversed order of `half` points, and the cosines and sines of half a turn in as many steps."""
    order = np.arange(half).reshape([2] * (half.bit_length() - 1)).T.ravel()
    angles = np.pi * np.arange(half + 1) / half
    return order, np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)


@njit(nogil=True, fastmath=True)
def _transform(real: np.ndarray, imaginary: np.ndarray, plan: Plan) -> None:
    """A radix-2 FFT in place, of points × lanes laid flat, into bit-reversed order. A group shares one rotation."""
    order, cosines, sines = plan
    span = len(real) // 2
    while span >= _LANES:
        for group in range(len(real) // (2 * span)):
            cosine, sine = cosines[order[group]], sines[order[group]]
            upper, lower = np.uint64(2 * group * span), np.uint64((2 * group + 1) * span)
            for step in range(np.uint64(span)):
                turned_real = cosine * real[lower + step] + sine * imaginary[lower + step]
                turned_imaginary = cosine * imaginary[lower + step] - sine * real[lower + step]
                kept_real, kept_imaginary = real[upper + step], imaginary[upper + step]
                real[upper + step], imaginary[upper + step] = kept_real + turned_real, kept_imaginary + turned_imaginary
                real[lower + step], imaginary[lower + step] = kept_real - turned_real, kept_imaginary - turned_imaginary
        span //= 2


@njit(nogil=True, fastmath=True)
def _unpack_power(real: np.ndarray, imaginary: np.ndarray, plan: Plan, power: np.ndarray) -> None:
    """Each bin comes from a point and its mirror image, which part into the spectra of the even and odd samples."""
    order, cosines, sines = plan
    for index in range(len(power)):
        point, mirror = np.uint64(order[index % len(order)] * _LANES), np.uint64(order[-index] * _LANES)
        cosine, sine, row = cosines[index], sines[index], power[index]
        for lane in range(np.uint64(len(row))):
            here, there = point + lane, mirror + lane
            odd_real, odd_imaginary = imaginary[here] + imaginary[there], real[there] - real[here]
            across = real[here] + real[there] + cosine * odd_real + sine * odd_imaginary
            up = imaginary[here] - imaginary[there] + cosine * odd_imaginary - sine * odd_real
            row[lane] = (across * across + up * up) * np.float32(0.25)


@njit(cache=True, nogil=True, fastmath=True)
def _band_energies(
    frames: np.ndarray, window: np.ndarray, plan: Plan, filters: np.ndarray, reach: np.ndarray, energies: np.ndarray
) -> None:
    """A real frame is transformed as half as many complex points: its even samples, plus i times its odd ones."""
    points = np.zeros((2, (len(filters) - 1) * _LANES), np.float32)
    power = np.empty((len(filters), _LANES), np.float32)
    for first in range(0, len(frames), _LANES):
        block = frames[first : first + _LANES]
        for position in range(np.uint64(len(window) // 2 * _LANES), np.uint64(points.shape[1])):
            points[0, position] = points[1, position] = 0
        for sample in range(len(window)):
            part, start, weight = np.uint64(sample & 1), np.uint64((sample >> 1) * _LANES), window[sample]
            for lane in range(np.uint64(len(block))):
                points[part, start + lane] = weight * block[lane, np.uint64(sample)]
        _transform(points[0], points[1], plan)
        _unpack_power(points[0], points[1], plan, power)
        totals = np.zeros((len(reach), _LANES), np.float32)
        for band in range(len(reach)):
            total = totals[band]
            for index in range(reach[band, 0], reach[band, 1]):
                weight = filters[index, band]
                for lane in range(np.uint64(len(block))):
                    total[lane] += weight * power[index, lane]
            for lane in range(len(block)):
                energies[first + lane, band] = total[lane]
