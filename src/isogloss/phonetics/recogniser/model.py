"""The recogniser: the networks' posteriors, divided by priors, are the emission scores of three-state phones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from isogloss.corpus.audio import Audio
from isogloss.engines.hmm import HmmGraph, forward_backward, viterbi
from isogloss.engines.hmm_graphs import loop_graph
from isogloss.engines.lattice import Lattice, draw_lattice
from isogloss.engines.network import Network
from isogloss.engines.softmax import log_softmax
from isogloss.features.blocks import quiet_blocks
from isogloss.features.cepstra import HOP
from isogloss.phonetics.alignment import TimedPhone
from isogloss.phonetics.recogniser.context import STEP, contexts, trajectory_basis
from isogloss.phonetics.recogniser.grammar import trigram_graph
from isogloss.phonetics.recogniser.inventory import STATES, Inventory
from isogloss.phonetics.recogniser.spectra import BANDS, spectra_of
from isogloss.runtime import cache
from isogloss.runtime.errors import IsoglossError, RowError
from isogloss.runtime.files import PathLike
from isogloss.runtime.modelfile import State, read_model, state_digest, write_model

SHIPPED = ("en", "ru", "multi")
MOST_PHONES = 120

_KIND = "phone recogniser"
# Chosen on held-out speakers of LibriSpeech's training part.
_GRAMMAR_WEIGHT, _PHONE_BONUS, _BEAM = 3.0, 3.0, 20.0

_LATTICE_SCALE, _LATTICE_PENALTY, _LATTICE_BEAM, _LATTICE_FLOOR = 0.6, 2.0, 8.0, 0.003


@dataclass(frozen=True, eq=False, repr=False)
class Recogniser:
    """An LC-RC phone recogniser. `log_priors` and `stay` hold each emission's frequency and self-loop probability."""

    inventory: Inventory
    network: Network
    log_priors: np.ndarray
    stay: np.ndarray
    trigrams: np.ndarray

    def __post_init__(self) -> None:
        count = self.inventory.emissions
        shapes = self.network.example, self.network.weights[-1]["bias"].shape, self.log_priors.shape, self.stay.shape
        expected = (len(trajectory_basis()) * BANDS,), (STEP * count,), (count,), (count,)
        known = np.all((self.trigrams[:, :3] >= 0) & (self.trigrams[:, :3] < len(self.phones)))
        sound = np.isfinite(self.log_priors).all() and np.all((self.stay > 0) & (self.stay < 1))
        if shapes != expected or not (known and sound) or len(self.phones) > MOST_PHONES + 1:
            raise ValueError("The recogniser's parts do not fit together.")

    @classmethod
    def load(cls, name: PathLike) -> "Recogniser":
        """A shipped recogniser (`en`, `ru` or `multi`), or a file that `phones train` wrote."""
        path = Path(__file__).parent / "shipped" / f"{name}.recogniser" if name in SHIPPED else Path(name)
        if not path.is_file():
            raise IsoglossError(f"There is no recogniser {name}: give {', '.join(SHIPPED)} or the path of a file.")
        return _read(path, cache.file_digest(path))

    def save(self, path: PathLike) -> None:
        write_model(path, _KIND, self.state())

    def state(self) -> State:
        arrays = {name: getattr(self, name) for name in ("log_priors", "stay", "trigrams")}
        return {"phones": self.phones, "network": self.network.state(), **arrays}

    @classmethod
    def restore(cls, state: State) -> "Recogniser":
        arrays = (state[name] for name in ("log_priors", "stay", "trigrams"))
        network = replace(Network.restore(state["network"]), keeps_graph=True)
        return cls(Inventory(tuple(state["phones"])), network, *arrays)

    @cached_property
    def digest(self) -> str:
        return state_digest(self.state())

    def __repr__(self) -> str:
        return f"Recogniser({len(self.phones) - 1} phones, {self.digest})"

    @property
    def phones(self) -> tuple[str, ...]:
        """The labels, of which the first is silence."""
        return self.inventory.phones

    def log_posteriors(self, spectra: np.ndarray, start: int = 0, stop: int | None = None) -> np.ndarray:
        """Frames × emissions, for the frames from `start` to `stop`."""
        stop = len(spectra) if stop is None else stop
        logits = self.network.activations(contexts(spectra, start, stop), -1).reshape(-1, len(self.stay))
        return log_softmax(logits[: stop - start])

    def decode(self, audio: Audio) -> list[TimedPhone]:
        """The likeliest phones under the recogniser's trigram. Pauses are the gaps between them."""
        return self.decode_spectra(spectra_of(audio))

    def decode_spectra(self, spectra: np.ndarray) -> list[TimedPhone]:
        graph, phone_of_unit = self._grammar
        found = []
        for start, scores in self._scored_blocks(spectra):
            units, edges = viterbi(graph, scores, beam=_BEAM).visits()
            spans = pairwise(np.round((start + edges) * HOP, 2).tolist())
            found += [
                TimedPhone(self.phones[p], *span) for p, span in zip(phone_of_unit[units], spans, strict=True) if p
            ]
        return found

    def lattice(self, audio: Audio) -> Lattice:
        """The phones that may have been said, labelled by their index in `phones`, on a grid of 30 ms.

        Any phone may follow any other, so that the phonotactics of the recogniser's own language do not colour it.
        """
        return self.lattice_of_spectra(spectra_of(audio))

    def lattice_of_spectra(self, spectra: np.ndarray) -> Lattice:
        parts = []
        for start, scores in self._scored_blocks(spectra):
            scores *= _LATTICE_SCALE
            best = viterbi(self._loop, scores, beam=_LATTICE_BEAM)
            posteriors = forward_backward(self._loop, scores, beam=_LATTICE_BEAM)
            arcs = draw_lattice(posteriors, best, floor=_LATTICE_FLOOR, resolution=STATES)
            parts.append((arcs.starts + start, arcs.ends + start, arcs.labels, arcs.posteriors))
        return Lattice(*map(np.concatenate, zip(*parts, strict=True)))

    def _scored_blocks(self, spectra: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """The first frame and the scores of stretches of up to 30 s."""
        if len(spectra) < STATES:
            raise RowError("it is shorter than one phone of 30 ms")
        for block in quiet_blocks(spectra.sum(axis=1, dtype=np.float32)):
            yield block.start, self.log_posteriors(spectra, block.start, block.stop) - self.log_priors

    @cached_property
    def _grammar(self) -> tuple[HmmGraph, np.ndarray]:
        graph, phones = trigram_graph(self.trigrams, len(self.phones), weight=_GRAMMAR_WEIGHT, bonus=_PHONE_BONUS)
        return graph.timed(self.stay), phones

    @cached_property
    def _loop(self) -> HmmGraph:
        weights = np.full((len(self.phones),) * 2, -_LATTICE_PENALTY)
        weights[0, 0] = -np.inf  # A pause is one unit, however long.
        return loop_graph([self.inventory.unit(phone) for phone in self.phones], weights).timed(self.stay)


@lru_cache(maxsize=8)
def _read(path: Path, _digest: str) -> Recogniser:
    return read_model(path, _KIND, Recogniser.restore)
