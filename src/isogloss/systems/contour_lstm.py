"""A recurrent network on pitch contours, after Althaus's study of the Swedish accents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.engines.network import Epoch, Examples, LastStep, Lstm, Network, Schedule, train_network
from isogloss.features.contour_set import ALONE, SAMPLES, ContourSet
from isogloss.features.contour_steps import STYLISED_POINTS, perturb
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.modelfile import State
from isogloss.runtime.ranges import positive
from isogloss.systems.contours import ContourSystem, Scorer
from isogloss.systems.protocol import LabelledExcerpts

_SHARE_ALONE = 0.2


@dataclass(kw_only=True)
class ContourLstm(ContourSystem):
    """An LSTM of `units` reads the contour, `stride` samples a step. Its last state gives the class, and the map."""

    points: int = STYLISED_POINTS
    cues: bool = False
    units: int = 120
    stride: int = 5
    epochs: int = 30
    rate: float = 5e-3
    batch: int = 64

    method = "a long short-term memory (Hochreiter and Schmidhuber 1997) on stylised pitch contours (Boersma 1993)"

    def __post_init__(self) -> None:
        super().__post_init__()
        positive("units", self.units, most=1024)
        if SAMPLES % positive("stride", self.stride):
            raise IsoglossError(f"The option stride must divide {SAMPLES}, which {self.stride} does not.")
        self._schedule = Schedule(self.epochs, self.batch, self.rate, smoothing=0.02)
        self._network: Network

    def fit_contours(self, contours: ContourSet, data: LabelledExcerpts) -> None:
        batches = _Batches(self, contours, np.random.default_rng(data.seed))
        examples = Examples(batches, data.labels, data.weights)
        layers = Lstm(self.units), LastStep()
        self._network = train_network(layers, len(data.classes), examples, self._schedule, seed=data.seed)

    def scorer(self, contours: ContourSet) -> Scorer:
        return lambda version: self._network.scores(self.sequences(version))

    def embed(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return self._network.activations(self.sequences(self.contours(excerpts)))

    def history(self) -> Sequence[Epoch]:
        return self._network.history

    def sequences(self, contours: ContourSet) -> np.ndarray:
        """Tokens × steps × channels. One channel says whether the speaker's range is known."""
        steps = (len(contours), SAMPLES // self.stride, self.stride)
        changing = [(contours.relative / contours.spread[:, None]).reshape(steps)]
        steady = [contours.speaker != ALONE]
        if self.cues:
            changing += [each.reshape(steps).mean(axis=2) for each in (contours.intensity, contours.unvoiced)]
            steady += [np.log(contours.duration), contours.lead, contours.tail]
        repeated = [np.broadcast_to(each[:, None], steps[:2]) for each in steady]
        return np.dstack(changing + repeated).astype(np.float32)

    def state(self) -> State:
        return super().state() | {"network": self._network.state()}

    def restore(self, state: State) -> None:
        super().restore(state)
        self._network = Network.restore(state["network"])


@dataclass(frozen=True)
class _Batches:
    """Training sequences, changed anew each time. Some lose their speaker, so the network learns to do without."""

    system: ContourLstm
    contours: ContourSet
    random: np.random.Generator

    def __len__(self) -> int:
        return len(self.contours)

    def __getitem__(self, positions: np.ndarray) -> np.ndarray:
        batch = perturb(self.contours.take(positions), self.random, self.system.augment)
        return self.system.sequences(batch.alone(self.random.random(len(batch)) < _SHARE_ALONE))
