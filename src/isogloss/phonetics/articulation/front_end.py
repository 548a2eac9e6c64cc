"""The frames that every kind of model here hears: cepstra, warped, spliced, projected and normalised.

The steps are fitted before any model is, and know nothing of its kind or its feature table.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isogloss.engines.gmm import Gmm
from isogloss.engines.hlda import fit_lda
from isogloss.engines.vtln import choose_warp, fit_warp_model
from isogloss.features.channel import standardise
from isogloss.phonetics.articulation.speech import Speech, Transcription, is_loud
from isogloss.phonetics.articulation.triphones import even_states
from isogloss.runtime.lazy import Lazy
from isogloss.runtime.modelfile import State

_DIMENSIONS = 40
_PRIOR_FRAMES, _RIDGE = 1000, 1e-4
_MOST_ROWS, _MOST_FRAMES = 1000, 250_000


@dataclass(frozen=True, eq=False)
class FrontEnd:
    """`projection` takes the cepstra of the frames within `reach`, side by side, to one frame of the model.

    `covariance` is that of the loud frames in training, once projected.
    """

    warp_model: Gmm
    reach: int
    projection: np.ndarray
    covariance: np.ndarray

    @classmethod
    def fit(cls, speech: Speech, reach: int, seed: int) -> "FrontEnd":
        """Keep the directions that tell the thirds of phones in context apart, in a bounded sample of the speech."""
        warp_model = fit_warp_model(speech.cepstra, seed=seed)
        sample = speech[:: -(-len(speech) // _MOST_ROWS)]
        stride = -(-sample.frame_count // _MOST_FRAMES)
        spliced = [_spliced(row[choose_warp(warp_model, row)], reach, stride) for row in sample.cepstra]
        number_of = {phone: number for number, phone in enumerate(sample.phones)}
        classes, groups = np.concatenate([_thirds(row, number_of)[::stride] for row in sample.transcriptions]).T
        projection = fit_lda(np.concatenate(spliced), classes, groups, _DIMENSIONS)
        projected = (frames @ projection for frames in spliced)
        loud = [frames[is_loud(row)[::stride]] for frames, row in zip(projected, sample.cepstra, strict=True)]
        pooled = np.concatenate([standardise(frames) for frames in loud if len(frames)], dtype=float)
        covariance = pooled.T @ pooled / len(pooled) + _RIDGE * np.eye(projection.shape[1])
        return cls(warp_model, reach, projection, covariance)

    def frames(self, cepstra: np.ndarray, warps: Sequence[int] = ()) -> np.ndarray:
        """One row's frames under each of the warps with these indices in turn, or else under its likeliest."""
        chosen, loud = warps or [choose_warp(self.warp_model, cepstra)], is_loud(cepstra)
        warped = cepstra.take(chosen, axis=0, mode="clip")
        projected = (standardise(_spliced(voice, self.reach) @ self.projection, loud) for voice in warped)
        return np.concatenate([frames @ self._correction(frames[loud]) for frames in projected])

    def _correction(self, loud: np.ndarray) -> np.ndarray:
        """What takes a row's covariance to that of training, as far as its frames are enough to show it."""
        own = (loud.T @ loud + _PRIOR_FRAMES * self.covariance) / (len(loud) + _PRIOR_FRAMES)
        return np.asarray(_power(own, -0.5) @ self._root, np.float32)

    @cached_property
    def _root(self) -> np.ndarray:
        return _power(self.covariance, 0.5)

    def over(self, rows: Sequence[np.ndarray], warps: Sequence[int], shifts: Sequence[int] = (0,)) -> Lazy[np.ndarray]:
        """Each row's frames once for each shift, under the warp that lies so many steps from the row's own."""
        return Lazy(self.frames, rows, np.add.outer(warps, shifts).tolist())

    def state(self) -> State:
        arrays = {"projection": self.projection, "covariance": self.covariance}
        return {"warp_model": self.warp_model.state(), "reach": self.reach, **arrays}

    @classmethod
    def restore(cls, state: State) -> "FrontEnd":
        warp_model, projection = Gmm(**state["warp_model"]), state["projection"]
        spliced = (2 * state["reach"] + 1) * warp_model.means.shape[1]
        if len(projection) != spliced or state["covariance"].shape != (projection.shape[1],) * 2:
            raise ValueError("The projection is not that of these cepstra.")
        return cls(warp_model, state["reach"], projection, state["covariance"])


def _power(covariance: np.ndarray, exponent: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(covariance)
    return np.asarray((vectors * values**exponent) @ vectors.T)


def _spliced(cepstra: np.ndarray, reach: int, stride: int = 1) -> np.ndarray:
    around = np.arange(0, len(cepstra), stride)[:, None] + np.arange(-reach, reach + 1)
    return cepstra.astype(np.float32).take(around, axis=0, mode="clip").reshape(len(around), -1)


def _thirds(row: Transcription, number_of: dict[str, int]) -> np.ndarray:
    """Frames × 2: a number for the phone's third together with the neighbour that it faces, and one for it alone."""
    phones = np.array([number_of[phone] for phone in row.phones])
    position, third = even_states(row.edges)
    alone = 3 * phones[position] + third
    return np.column_stack([alone * len(number_of) + phones.take(position + third - 1, mode="clip"), alone])
