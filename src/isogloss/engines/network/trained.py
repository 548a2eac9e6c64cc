"""A trained network: layers and arrays, from which the ONNX graph is rebuilt, so a model file holds no graph."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from isogloss.engines.network.layers import Layer, Shape, shapes_through
from isogloss.runtime.cache import Arrays, cache_folder, digest
from isogloss.runtime.files import atomic
from isogloss.runtime.modelfile import State, state_digest

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_VALUES_A_BATCH = 1 << 18
_GRAPH_REVISION = 1


class Rows(Protocol):
    """An array of examples, or anything that builds a batch when indexed with an array of positions."""

    def __len__(self) -> int: ...
    def __getitem__(self, positions: np.ndarray, /) -> np.ndarray: ...


class Epoch(NamedTuple):
    """Weighted cross-entropy and accuracy on the training examples and, if there were any, on the check examples."""

    loss: float
    accuracy: float
    check_loss: float | None = None
    check_accuracy: float | None = None


@dataclass(eq=False)
class Network:
    """Examples of shape `example` are standardised by `mean` and `scale`, and go through `layers`.

    The last layer gives a logit for each class, or with two classes only the second one's. With `keeps_graph`, the
    graph is built once and cached: importing what builds it takes longer than aligning a minute of speech.
    """

    example: Shape
    mean: np.ndarray
    scale: np.ndarray
    layers: tuple[Layer, ...]
    weights: list[Arrays]
    history: list[Epoch]
    keeps_graph: bool = False
    _sessions: dict[int, "InferenceSession"] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        shapes = shapes_through(self.layers, self.example)
        expected = [layer.weights(shape) for layer, shape in zip(self.layers, shapes, strict=False)]
        found = [{name: array.shape for name, array in arrays.items()} for arrays in self.weights]
        if found != expected or not self.mean.shape == self.scale.shape == self.example[-1:] or len(shapes[-1]) != 1:
            raise ValueError("The weights do not fit the layers.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Network.restore, (self.state(),)  # Sessions cannot travel to another process.

    def log_posteriors(self, inputs: Rows) -> np.ndarray:
        """Examples × classes."""
        logits = self.activations(inputs, -1)
        if logits.shape[1] == 1:
            logits = np.hstack([np.zeros_like(logits), logits])
        logits -= logits.max(axis=1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

    def scores(self, inputs: Rows) -> np.ndarray:
        """Log-posteriors less their mean over classes, as the other classifiers give them."""
        scores = self.log_posteriors(inputs)
        return scores - scores.mean(axis=1, keepdims=True)

    def activations(self, inputs: Rows, layer: int = -2) -> np.ndarray:
        """What a layer returns, by default the last hidden one: examples × units, or examples × frames × units."""
        depth = layer % len(self.layers) + 1
        if depth not in self._sessions:
            self._sessions[depth] = self._open(depth)
        step = max(_VALUES_A_BATCH // int(np.prod(self.example)), 1)
        outputs = [np.empty((0, *shapes_through(self.layers, self.example)[depth][::-1]), np.float32)]
        for start in range(0, len(inputs), step):
            batch = (inputs[np.arange(start, min(start + step, len(inputs)))] - self.mean) / self.scale
            (output,) = self._sessions[depth].run(None, {"input": batch.swapaxes(1, -1).astype(np.float32, order="C")})
            outputs.append(output.swapaxes(1, -1))
        return np.concatenate(outputs)

    def _open(self, depth: int) -> "InferenceSession":
        from isogloss.runtime.inference import open_session

        if not self.keeps_graph:
            return open_session(self._graph(depth))
        path = cache_folder() / "encoders" / f"{digest(state_digest(self.state()), depth, _GRAPH_REVISION)}.onnx"
        if not path.exists():
            with atomic(path) as scratch:
                scratch.write_bytes(self._graph(depth))
        return open_session(path)

    def _graph(self, depth: int) -> bytes:
        from isogloss.runtime.graph import GraphBuilder

        graph, value = GraphBuilder(), "input"
        for layer, arrays in zip(self.layers[:depth], self.weights, strict=False):
            value = layer.emit(graph, value, {name: array.astype(np.float32) for name, array in arrays.items()})
        return graph.finish({"input": ["batch", *self.example[::-1]]}, {"output": value})

    def state(self) -> State:
        return {
            "example": list(self.example),
            "mean": self.mean,
            "scale": self.scale,
            "layers": [[type(layer).__name__, vars(layer)] for layer in self.layers],
            "weights": self.weights,
            "history": [list(epoch) for epoch in self.history],
        }

    @classmethod
    def restore(cls, state: State) -> "Network":
        """Rebuild a network. Weights that do not fit the layers raise `ValueError`."""
        kinds = {kind.__name__: kind for kind in Layer.__subclasses__()}
        for name, options in state["layers"]:
            sizes = () if name in ("Activation", "Dropout") else options.values()
            if not all(isinstance(size, int) and 0 < size < 1 << 16 for size in sizes):
                raise ValueError("A layer's size is out of range.")
        layers = tuple(kinds[name](**options) for name, options in state["layers"])
        history = [Epoch(*epoch) for epoch in state["history"]]
        return cls(tuple(state["example"]), state["mean"], state["scale"], layers, state["weights"], history)
