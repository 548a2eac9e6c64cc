"""The one training loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import cos, inf, pi

import numpy as np

from isogloss.engines.network.layers import Dense, Layer
from isogloss.engines.network.trained import Epoch, Network, Rows
from isogloss.runtime.errors import IsoglossError, import_extra
from isogloss.runtime.parallel import resources
from isogloss.runtime.progress import track

Augment = Callable[[np.ndarray, np.random.Generator], np.ndarray]

_WARM_UP = 0.1
_VALUES_TO_STANDARDISE = 1 << 23


@dataclass(frozen=True)
class Examples:
    """Vectors (examples × size) or sequences (examples × frames × channels), their classes, and optional weights.

    With `labels` of shape examples × K, the network gives K answers for each example, side by side in its last layer.
    """

    inputs: Rows
    labels: np.ndarray
    weights: np.ndarray | None = None

    def batch(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Inputs, labels and weights."""
        weights = np.ones(len(positions)) if self.weights is None else self.weights[positions]
        return self.inputs[positions], self.labels[positions], weights


@dataclass(frozen=True)
class Schedule:
    """AdamW, with a rate that rises over the first tenth of the steps and then falls to zero along a cosine.

    With check examples, the epoch of the lowest check loss is kept, and training stops `patience` epochs after it.
    """

    epochs: int = 20
    batch: int = 64
    rate: float = 2e-3
    decay: float = 0.01
    smoothing: float = 0.0
    patience: int = 5

    def __post_init__(self) -> None:
        for name in ("epochs", "batch", "rate", "patience"):
            if not 0 < getattr(self, name) < inf:
                raise IsoglossError(f"A network's {name} must be above zero, not {getattr(self, name)}.")

    def rate_at(self, progress: float) -> float:
        if progress < _WARM_UP:
            return self.rate * progress / _WARM_UP
        return self.rate * (1 + cos(pi * (progress - _WARM_UP) / (1 - _WARM_UP))) / 2


def train_network(
    hidden: Sequence[Layer],
    classes: int,
    examples: Examples,
    schedule: Schedule,
    *,
    check: Examples | None = None,
    augment: Augment | None = None,
    start: Network | None = None,
    seed: int = 0,
    description: str | None = None,
) -> Network:
    """Train the `hidden` layers, which must end in a vector, and an output layer that is added to them.

    Inputs are standardised by channel, after `augment` has changed each training batch. The seed alone decides the
    outcome on a CPU, where one thread does the work: run several trainings in a parallel map to use more.
    A network to `start` from gives its standardisation and the weights of its hidden layers, which must be the same.
    """
    import_extra("torch", "train", "Training a network")
    from isogloss.engines.network.learner import Learner, one_thread

    random = np.random.default_rng(seed)
    example, mean, scale = (start.example, start.mean, start.scale) if start else _survey(examples.inputs, random)
    layers = (*hidden, Dense(examples.labels[0].size * (1 if classes == 2 else classes)))
    with one_thread():
        learner = Learner(layers, example, schedule.decay, schedule.smoothing, seed, resources().device)
        learner.take_up(start.weights[:-1] if start else [])

        def run_epoch(source: Examples, epoch: int | None) -> tuple[float, float]:
            """Learn from every example once, or with no `epoch` only measure."""
            size = len(source.labels)
            order = np.arange(size) if epoch is None else random.permutation(size)
            batches = np.array_split(order, max(size // schedule.batch, 1))
            mean_weight = 1.0 if source.weights is None else source.weights.mean()
            totals = np.zeros(2)
            for step, positions in enumerate(batches):
                inputs, labels, weights = source.batch(positions)
                rate = None
                if epoch is not None:
                    inputs = augment(inputs, random) if augment else inputs
                    rate = schedule.rate_at((epoch + (step + 0.5) / len(batches)) / schedule.epochs)
                totals += learner.step((inputs - mean) / scale, labels, weights / mean_weight, rate)
            return float(totals[0] / size), float(totals[1] / size)

        history: list[Epoch] = []
        lowest, best_epoch, best_weights = inf, 0, learner.weights()
        for epoch in track(range(schedule.epochs), description, schedule.epochs):
            history.append(Epoch(*run_epoch(examples, epoch), *(run_epoch(check, None) if check else ())))
            if not np.isfinite(history[-1].loss):
                raise IsoglossError("The network's training diverged: lower its rate.")
            check_loss = history[-1].check_loss
            if check_loss is None or check_loss < lowest:
                lowest, best_epoch, best_weights = check_loss or 0.0, epoch, learner.weights()
            elif epoch - best_epoch >= schedule.patience:
                break
    return Network(example, mean, scale, layers, best_weights, history)


def _survey(inputs: Rows, random: np.random.Generator) -> tuple[tuple[int, ...], np.ndarray, np.ndarray]:
    """An example's shape, and each channel's mean and standard deviation in a sample."""
    first = inputs[np.arange(1)][0]
    count = min(len(inputs), max(_VALUES_TO_STANDARDISE // first.size, 1))
    sample = inputs[np.sort(random.choice(len(inputs), count, replace=False))].reshape(-1, first.shape[-1])
    mean, deviation = sample.mean(axis=0, dtype=float), sample.std(axis=0, dtype=float)
    return first.shape, mean.astype(np.float32), np.where(deviation > 1e-6, deviation, 1).astype(np.float32)
