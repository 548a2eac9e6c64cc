"""Systems that give each piece to a neural network."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.engines.classifiers import balanced_weights
from isogloss.engines.network import Epoch, Examples, Layer, Network, Schedule, train_network
from isogloss.engines.network.trained import Rows
from isogloss.engines.network.training import Augment
from isogloss.engines.pieces import Pieces
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.modelfile import State
from isogloss.runtime.ranges import check_ranges
from isogloss.systems.mfcc_pieces import PieceSystem
from isogloss.systems.protocol import LabelledExcerpts

_CHECK_FOLDS = 8


@dataclass(kw_only=True)
class Neural(PieceSystem):
    """A network trains for `epochs` at a peak `rate`, on `batch` pieces at a time.

    With `patience`, an eighth of the training speakers is set aside as a check, the epoch that does best on them is
    kept, and training stops that many epochs after it.
    """

    epochs: int = 12
    rate: float = 2e-3
    batch: int = 32
    dropout: float = 0.2
    patience: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_ranges(self, epochs=(1, 1000), rate=(1e-6, 1), batch=(2, 4096), dropout=(0, 0.9), patience=(0, 1000))
        self._schedule = Schedule(self.epochs, self.batch, self.rate, patience=self.patience or self.epochs)
        self._classifier: Network

    @abstractmethod
    def layers(self) -> Sequence[Layer]:
        """The hidden layers."""

    def history(self) -> Sequence[Epoch]:
        return self._classifier.history

    def train(
        self, take: Callable[[np.ndarray], Rows], owners: np.ndarray, data: LabelledExcerpts, augment: Augment | None
    ) -> Network:
        """Train on inputs that belong to the excerpts `owners`. `take` selects inputs by a mask."""

        def examples(excerpts: np.ndarray) -> Examples:
            labels = data.labels[owners[excerpts[owners]]]
            return Examples(take(excerpts[owners]), labels, balanced_weights(labels))

        split = data.inner_split(_CHECK_FOLDS) if self.patience else None
        return train_network(
            self.layers(),
            len(data.classes),
            examples(split[0] if split else np.ones(len(data), bool)),
            self._schedule,
            check=examples(split[1]) if split else None,
            augment=augment,
            seed=data.seed,
        )


@dataclass(kw_only=True)
class SequenceSystem(Neural):
    """The network reads each piece frame by frame. `jitter` and `mask` change every training batch anew."""

    def fit_pieces(self, pieces: Pieces, data: LabelledExcerpts) -> None:
        self._classifier = self.train(pieces.take, pieces.owners, data, self.changed)

    def score_batch(self, batch: np.ndarray) -> np.ndarray:
        return self._classifier.scores(batch)

    def embed(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return np.array([self._classifier.activations(self.cut([excerpt])).mean(axis=0) for excerpt in excerpts])

    def state(self) -> State:
        return self._classifier.state()

    def restore(self, state: State) -> None:
        self._classifier = Network.restore(state)
