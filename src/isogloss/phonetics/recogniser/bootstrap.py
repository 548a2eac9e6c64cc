"""The first alignment of a training corpus, by Gaussian mixtures grown from a flat start."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import overload

import numpy as np

from isogloss.engines.hmm_training import GmmHmm, Utterance, baum_welch
from isogloss.phonetics.recogniser.inventory import Inventory
from isogloss.phonetics.recogniser.spectra import cepstral_frames
from isogloss.phonetics.transcript import Word
from isogloss.runtime.parallel import parallel_map

# Frames to learn from, the weight of their scores, and the mixtures' sizes. Scores that count for little at first keep
# a poor early alignment from setting hard (deterministic annealing).
_STAGES = (
    (150_000, 0.05, (1, 1, 1)),
    (150_000, 0.15, (1, 1, 1, 1)),
    (300_000, 0.3, (1, 2, 2, 4)),
    (800_000, 0.5, (4, 8, 8, 8)),
)
_BEAM = 300.0


@dataclass(frozen=True)
class Utterances(Sequence[Utterance]):
    """Graphs and cepstra, made when they are asked for."""

    inventory: Inventory
    transcripts: Sequence[Sequence[Word]]
    spectra: Sequence[np.ndarray]

    def __len__(self) -> int:
        return len(self.transcripts)

    @overload
    def __getitem__(self, index: int) -> Utterance: ...
    @overload
    def __getitem__(self, index: slice) -> "Utterances": ...
    def __getitem__(self, index: int | slice) -> "Utterance | Utterances":
        if isinstance(index, slice):
            return Utterances(self.inventory, self.transcripts[index], self.spectra[index])
        return self.inventory.transcript_graph(self.transcripts[index])[0], cepstral_frames(self.spectra[index])


def flat_start(utterances: Utterances) -> GmmHmm:
    """Monophone mixtures, from evenly spread samples of the utterances that grow with the model."""
    total = sum(map(len, utterances.spectra))
    sample = np.concatenate([cepstral_frames(spectra) for spectra in utterances.spectra[:: 1 + len(utterances) // 50]])
    model = GmmHmm.flat(utterances.inventory.emissions, sample)
    for frames, scale, sizes in _STAGES:
        share = utterances[:: max(round(total / frames), 1)]
        model, _ = baum_welch(model, share, sizes, beam=_BEAM * scale**0.5, scale=scale)
    return model


def frame_labels(model: GmmHmm, utterances: Utterances) -> list[np.ndarray]:
    """Each utterance's emission at each frame."""
    singles = [utterances[index : index + 1] for index in range(len(utterances))]
    return list(parallel_map(partial(_labels, model), singles, description="Aligning"))


def _labels(model: GmmHmm, single: Utterances) -> np.ndarray:
    return model.best_path(*single[0], beam=_BEAM).emissions.astype(np.int16)
