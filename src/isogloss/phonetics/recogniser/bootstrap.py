"""The first alignment of a training corpus, by Gaussian mixtures grown from a flat start."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from isogloss.engines.hmm_training import GmmHmm, Utterance, baum_welch
from isogloss.phonetics.recogniser.inventory import Inventory
from isogloss.phonetics.recogniser.spectra import cepstral_frames
from isogloss.phonetics.transcript import Word
from isogloss.runtime.lazy import Lazy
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


def utterances(
    inventory: Inventory, transcripts: Sequence[Sequence[Word]], spectra: Sequence[np.ndarray]
) -> Lazy[Utterance]:
    """Graphs and cepstra, made when they are asked for."""
    return Lazy(partial(_utterance, inventory), transcripts, spectra)


def _utterance(inventory: Inventory, words: Sequence[Word], spectra: np.ndarray) -> Utterance:
    return inventory.transcript_graph(words)[0], cepstral_frames(spectra)


def flat_start(inventory: Inventory, transcripts: Sequence[Sequence[Word]], spectra: Sequence[np.ndarray]) -> GmmHmm:
    """Monophone mixtures, from evenly spread samples of the utterances that grow with the model."""
    total = sum(map(len, spectra))
    sample = np.concatenate([cepstral_frames(part) for part in spectra[:: 1 + len(spectra) // 50]])
    model = GmmHmm.flat(inventory.emissions, sample)
    for frames, scale, sizes in _STAGES:
        share = utterances(inventory, transcripts, spectra)[:: max(round(total / frames), 1)]
        model, _ = baum_welch(model, share, sizes, beam=_BEAM * scale**0.5, scale=scale)
    return model


def frame_labels(model: GmmHmm, rows: Sequence[Utterance]) -> list[np.ndarray]:
    """Each utterance's emission at each frame."""
    singles = [rows[index : index + 1] for index in range(len(rows))]
    return list(parallel_map(partial(_labels, model), singles, description="Aligning"))


def _labels(model: GmmHmm, single: Sequence[Utterance]) -> np.ndarray:
    return model.best_path(*single[0], beam=_BEAM).emissions.astype(np.int16)
