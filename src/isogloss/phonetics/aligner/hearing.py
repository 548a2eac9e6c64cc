"""Emission scores for alignment: the recogniser's, perhaps with mixtures that were fitted to the user's corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isogloss.engines.hmm import HmmGraph
from isogloss.engines.hmm_training import GmmHmm
from isogloss.phonetics.recogniser import Recogniser
from isogloss.phonetics.recogniser.inventory import STATES, Inventory
from isogloss.phonetics.recogniser.spectra import cepstral_frames
from isogloss.phonetics.transcript import Word
from isogloss.runtime.modelfile import state_digest

_MIXTURE_WEIGHT = 0.3
_FILLER_STAY = 0.99
_FILLER_ENTRY = -25.0
_FILLER_SILENCE_COST = 0.3


@dataclass(frozen=True, eq=False)
class Hearing:
    """Scores the states of `inventory`, and after them one filler state, for speech that the transcript lacks."""

    recogniser: Recogniser
    inventory: Inventory
    mixtures: GmmHmm | None = None

    @cached_property
    def columns(self) -> np.ndarray:
        """The recogniser's emission for each of ours."""
        return np.concatenate([self.recogniser.inventory.unit(phone) for phone in self.inventory.phones])

    @cached_property
    def digest(self) -> str:
        fitted = self.mixtures and self.mixtures.state()
        return state_digest({"recogniser": self.recogniser.digest, "phones": self.inventory.phones, "mixtures": fitted})

    @property
    def filler(self) -> int:
        return self.inventory.emissions

    @cached_property
    def stay(self) -> np.ndarray:
        return np.append(self.recogniser.stay[self.columns], _FILLER_STAY)

    def graph(self, words: Sequence[Word], *, optional: bool = False) -> tuple[HmmGraph, np.ndarray]:
        """`Inventory.transcript_graph` with durations, where any pause may hold the filler between two silences."""
        graph, places = self.inventory.transcript_graph(
            words, [(STATES // 2, self.filler, STATES // 2)], optional=optional
        )
        entering = (graph.emissions[graph.targets] == self.filler) & (graph.sources != graph.targets)
        graph.weights[entering] += _FILLER_ENTRY
        return graph.timed(self.stay), places

    def scores(self, spectra: np.ndarray, log_posteriors: np.ndarray, filler_cost: float) -> np.ndarray:
        """Frames × emissions, from the recogniser's posteriors.

        The filler scores `filler_cost` under each frame's best, or nearly as silence does, so that it spans pauses.
        """
        scores = log_posteriors - self.recogniser.log_priors
        if self.mixtures is not None:
            bank = self.mixtures.bank
            scores = scores[:, self.columns] + _MIXTURE_WEIGHT * bank.log_likelihoods(cepstral_frames(spectra))
            filler_cost *= 1 + 2 * _MIXTURE_WEIGHT  # The mixtures widen the gaps between states.
        filler = np.maximum(scores.max(axis=1) - filler_cost, scores[:, :STATES].max(axis=1) - _FILLER_SILENCE_COST)
        return np.column_stack([scores, filler])
