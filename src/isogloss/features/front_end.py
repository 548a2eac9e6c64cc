"""The front end of acoustic language identification: MFCCs, RASTA, channel normalisation and shifted deltas."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from isogloss.corpus.audio import Audio
from isogloss.features.cepstra import cepstra, shifted_deltas, warped_log_mel
from isogloss.features.level import SPEECH_RATE
from isogloss.features.store import Feature
from isogloss.runtime.cache import Arrays
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.ranges import check_ranges

Band = Literal["telephone", "narrow", "wide"]
Normalisation = Literal["mean-variance", "mean", "warp", "none"]

BANDS: dict[Band, tuple[float, float, int]] = {
    "telephone": (300.0, 3400.0, 24),
    "narrow": (100.0, 3800.0, 24),
    "wide": (60.0, 7600.0, 32),
}
"""Each band's lowest and highest frequency, and its number of mel filters."""

WARPS = (0.84, 0.88, 0.92, 0.96, 1.0, 1.04, 1.08, 1.12, 1.16)

_MOST_CEPSTRA = 20
_MOST_SDC_FRAMES = 15


def filter_bank(audio: Audio, *, band: Band, warps: tuple[float, ...] = (1.0,)) -> Arrays:
    """Log-mel energies in a band, under each warp of the frequency axis: warps × frames × filters."""
    low, high, bands = BANDS[band]
    return {"energies": warped_log_mel(audio.resampled(SPEECH_RATE), warps, bands=bands, low=low, high=high)}


def warped_cepstra(audio: Audio, *, band: Band, first: int, count: int, warps: tuple[float, ...]) -> Arrays:
    """`count` MFCCs from C`first` on, under each warp of the frequency axis: warps × frames × `count`."""
    energies = filter_bank(audio, band=band, warps=warps)["energies"]
    return {"cepstra": cepstra(energies, first + count)[:, :, first:]}


@dataclass
class FrontEnd:
    """The steps from audio to frames, each of which can be switched off. The defaults give 7 + 7 × 7 = 56 values."""

    band: Band = "narrow"
    cepstra: int = 7
    c0: bool = True
    vtln: bool = True
    rasta: bool = True
    normalise: Normalisation = "mean-variance"
    sdc: str = "7-1-3-7"

    def __post_init__(self) -> None:
        for option, value, choices in (("band", self.band, Band), ("normalise", self.normalise, Normalisation)):
            if value not in get_args(choices):
                raise IsoglossError(f"The option {option} must be {' or '.join(get_args(choices))}, not '{value}'.")
        check_ranges(self, cepstra=(1, _MOST_CEPSTRA))
        self._shifted = _read_sdc(self.sdc)

    @property
    def dimensions(self) -> int:
        """The number of values in a frame."""
        return len(self.names)

    @property
    def names(self) -> list[str]:
        """A name for each value: `c3` is a cepstrum, and `c3_sdc1` its first shifted delta."""
        first = int(not self.c0)
        count, _, _, blocks = self._shifted or (0, 0, 0, 0)
        shifted = [f"c{first + index}_sdc{block + 1}" for block in range(blocks) for index in range(count)]
        return [f"c{first + index}" for index in range(self.cepstra)] + shifted

    @cached_property
    def feature(self) -> Feature:
        """What is cached: the array `cepstra`, under every warp if there is VTLN, and else under none."""
        count = max([self.cepstra, *self._shifted[:1]])
        options = {
            "band": self.band,
            "first": int(not self.c0),
            "count": count,
            "warps": WARPS if self.vtln else (1.0,),
        }
        return Feature(warped_cepstra, options)

    def frames(self, coefficients: np.ndarray) -> np.ndarray:
        """Frames × `dimensions`, from one warp's cepstra."""
        from isogloss.features.channel import rasta, standardise, warp_features

        if self.rasta:
            coefficients = rasta(np.array(coefficients, np.float32, order="C"))
        if self.normalise == "mean-variance":
            coefficients = standardise(coefficients)
        elif self.normalise == "mean":
            coefficients = coefficients - coefficients.mean(axis=0)
        elif self.normalise == "warp":
            coefficients = warp_features(coefficients)
        if not self._shifted:
            return coefficients
        count, spread, shift, blocks = self._shifted
        changes = shifted_deltas(coefficients[:, :count], spread=spread, shift=shift, blocks=blocks)
        return np.hstack([coefficients[:, : self.cepstra], changes])


def _read_sdc(text: str) -> tuple[int, ...]:
    """N, d, P and k, or nothing."""
    if text.lower() in ("none", "false", "off"):
        return ()
    if re.fullmatch(r"[1-9]\d?(-[1-9]\d?){3}", text):
        count, *frames = map(int, text.split("-"))
        if count <= _MOST_CEPSTRA and max(frames) <= _MOST_SDC_FRAMES:
            return count, *frames
    raise IsoglossError(
        f"The option sdc must be none, or N-d-P-k such as 7-1-3-7 with N from 1 to {_MOST_CEPSTRA} and the others "
        f"from 1 to {_MOST_SDC_FRAMES}, not '{text}'."
    )
