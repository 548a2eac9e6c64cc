"""The frames that every kind of model here hears: cepstra under the voice's warp, spliced and projected.

Both steps are fitted before any model is, and know nothing of its kind or its feature table.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.engines.gmm import Gmm
from isogloss.engines.hlda import fit_lda
from isogloss.engines.vtln import choose_warp, choose_warps, fit_warp_model
from isogloss.phonetics.articulation.speech import Speech, Transcription
from isogloss.runtime.lazy import Lazy
from isogloss.runtime.modelfile import State

_DIMENSIONS = 40
_MOST_ROWS, _MOST_FRAMES = 1000, 250_000


@dataclass(frozen=True, eq=False)
class FrontEnd:
    """`projection` takes the cepstra of the frames within `reach`, side by side, to one frame of the model."""

    warp_model: Gmm
    reach: int
    projection: np.ndarray

    @classmethod
    def fit(cls, speech: Speech, reach: int, seed: int) -> "FrontEnd":
        """Keep the directions that tell the thirds of phones in context apart, in a bounded sample of the speech."""
        warp_model = fit_warp_model(speech.cepstra, seed=seed)
        sample = speech[:: -(-len(speech) // _MOST_ROWS)]
        stride = -(-sample.frame_count // _MOST_FRAMES)
        spliced = [_spliced(cepstra[choose_warp(warp_model, cepstra)], reach, stride) for cepstra in sample.cepstra]
        number_of = {phone: number for number, phone in enumerate(sample.phones)}
        classes, groups = np.concatenate([_thirds(row, number_of)[::stride] for row in sample.transcriptions]).T
        return cls(warp_model, reach, fit_lda(np.concatenate(spliced), classes, groups, _DIMENSIONS))

    def frames(self, cepstra: np.ndarray, warp: int | None = None) -> np.ndarray:
        """One row's frames, under the warp of the given index, or else its likeliest."""
        warped = cepstra[choose_warp(self.warp_model, cepstra) if warp is None else warp]
        return _spliced(warped, self.reach) @ self.projection

    def over(self, rows: Sequence[np.ndarray]) -> Lazy[np.ndarray]:
        """Each row's frames, for many passes: the warps are chosen once, now."""
        return Lazy(self.frames, rows, choose_warps(self.warp_model, rows))

    def state(self) -> State:
        return {"warp_model": self.warp_model.state(), "reach": self.reach, "projection": self.projection}

    @classmethod
    def restore(cls, state: State) -> "FrontEnd":
        warp_model, projection = Gmm(**state["warp_model"]), state["projection"]
        if len(projection) != (2 * state["reach"] + 1) * warp_model.means.shape[1]:
            raise ValueError("The projection is not that of these cepstra.")
        return cls(warp_model, state["reach"], projection)


def _spliced(cepstra: np.ndarray, reach: int, stride: int = 1) -> np.ndarray:
    around = np.arange(0, len(cepstra), stride)[:, None] + np.arange(-reach, reach + 1)
    return cepstra.astype(np.float32).take(around, axis=0, mode="clip").reshape(len(around), -1)


def _thirds(row: Transcription, number_of: dict[str, int]) -> np.ndarray:
    """Frames × 2: a number for the phone's third together with the neighbour that it faces, and one for it alone."""
    phones, lengths = np.array([number_of[phone] for phone in row.phones]), np.diff(row.edges)
    position = np.repeat(np.arange(len(phones)), lengths)
    third = 3 * (np.arange(len(position)) - row.edges[position]) // lengths[position]
    alone = 3 * phones[position] + third
    return np.column_stack([alone * len(number_of) + phones.take(position + third - 1, mode="clip"), alone])
