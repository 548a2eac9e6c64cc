"""Layers as plain descriptions: the shape that each returns, the weights that it holds, and its ONNX nodes.

One example is a vector, of shape `(size,)`, or a sequence, which inside a network has the shape `(channels, frames)`.
Weights have PyTorch's names and layouts.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from isogloss.runtime.cache import Arrays

if TYPE_CHECKING:
    from isogloss.runtime.graph import GraphBuilder

Shape = tuple[int, ...]

EPSILON = 1e-5


class Layer(ABC):
    def output(self, shape: Shape) -> Shape:
        return shape

    def weights(self, shape: Shape) -> dict[str, Shape]:
        return {}

    @abstractmethod
    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        """Add this layer's nodes to a graph, and return their output."""


@dataclass(frozen=True)
class Dense(Layer):
    """An affine map of a vector."""

    units: int

    def output(self, shape: Shape) -> Shape:
        return (self.units,)

    def weights(self, shape: Shape) -> dict[str, Shape]:
        (size,) = shape
        return {"weight": (self.units, size), "bias": (self.units,)}

    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        return graph.node("Gemm", value, weights["weight"], weights["bias"], transB=1)


@dataclass(frozen=True)
class Halves(Layer):
    """Each half of a vector goes through an affine map of its own, with `units` outputs."""

    units: int

    def output(self, shape: Shape) -> Shape:
        return (2 * self.units,)

    def weights(self, shape: Shape) -> dict[str, Shape]:
        (size,) = shape
        return {"weight": (2, self.units, size // 2), "bias": (2 * self.units,)}

    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        halves = graph.node("Reshape", value, np.array([0, 2, -1]))
        outputs = (
            graph.node("Gemm", graph.node("Gather", halves, np.array(side), axis=1), weight, bias, transB=1)
            for side, (weight, bias) in enumerate(zip(weights["weight"], weights["bias"].reshape(2, -1), strict=True))
        )
        return graph.node("Concat", *outputs, axis=1)


@dataclass(frozen=True)
class Activation(Layer):
    function: Literal["relu", "sigmoid", "tanh"] = "relu"

    def __post_init__(self) -> None:
        if self.function not in ("relu", "sigmoid", "tanh"):
            raise ValueError(f"There is no activation called {self.function}.")

    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        return graph.node(self.function.capitalize(), value)


@dataclass(frozen=True)
class Dropout(Layer):
    rate: float

    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        return value


@dataclass(frozen=True)
class BatchNorm(Layer):
    """Batch normalisation of each channel. Scoring uses the statistics gathered in training."""

    def weights(self, shape: Shape) -> dict[str, Shape]:
        return dict.fromkeys(("weight", "bias", "running_mean", "running_var"), shape[:1])

    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        arrays = (weights[name] for name in ("weight", "bias", "running_mean", "running_var"))
        return graph.node("BatchNormalization", value, *arrays, epsilon=EPSILON)


@dataclass(frozen=True)
class Conv(Layer):
    """A convolution over time, without padding."""

    channels: int
    width: int = 3
    stride: int = 1

    def output(self, shape: Shape) -> Shape:
        return self.channels, (shape[1] - self.width) // self.stride + 1

    def weights(self, shape: Shape) -> dict[str, Shape]:
        return {"weight": (self.channels, shape[0], self.width), "bias": (self.channels,)}

    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        return graph.node("Conv", value, weights["weight"], weights["bias"], strides=[self.stride])


@dataclass(frozen=True)
class Residual(Layer):
    """A block of a temporal convolutional network: the input plus its rectified, dilated convolution of width 3."""

    dilation: int

    def weights(self, shape: Shape) -> dict[str, Shape]:
        return {"weight": (shape[0], shape[0], 3), "bias": shape[:1]}

    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        reach = [self.dilation]
        change = graph.node("Conv", value, weights["weight"], weights["bias"], dilations=reach, pads=reach * 2)
        return graph.node("Add", value, graph.node("Relu", change))


@dataclass(frozen=True)
class MaxPool(Layer):
    width: int

    def output(self, shape: Shape) -> Shape:
        return shape[0], shape[1] // self.width

    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        return graph.node("MaxPool", value, kernel_shape=[self.width], strides=[self.width])


@dataclass(frozen=True)
class Lstm(Layer):
    """A long short-term memory that reads forwards and returns its hidden state at every frame."""

    units: int

    def output(self, shape: Shape) -> Shape:
        return self.units, shape[1]

    def weights(self, shape: Shape) -> dict[str, Shape]:
        gates = 4 * self.units
        return {
            "weight_ih_l0": (gates, shape[0]),
            "weight_hh_l0": (gates, self.units),
            "bias_ih_l0": (gates,),
            "bias_hh_l0": (gates,),
        }

    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        def reordered(name: str) -> np.ndarray:
            input_gate, forget_gate, cell, output_gate = np.split(weights[name], 4)
            return np.concatenate([input_gate, output_gate, forget_gate, cell])[None]

        states = graph.node(
            "LSTM",
            graph.node("Transpose", value, perm=[2, 0, 1]),
            reordered("weight_ih_l0"),
            reordered("weight_hh_l0"),
            np.hstack([reordered("bias_ih_l0"), reordered("bias_hh_l0")]),
            hidden_size=self.units,
        )
        return graph.node("Transpose", graph.node("Squeeze", states, np.array([1])), perm=[1, 2, 0])


@dataclass(frozen=True)
class LastStep(Layer):
    """The last frame of a sequence."""

    def output(self, shape: Shape) -> Shape:
        channels, _ = shape
        return (channels,)

    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        return graph.node("Gather", value, np.array(-1), axis=2)


@dataclass(frozen=True)
class Statistics(Layer):
    """Each channel's mean and standard deviation over time."""

    def output(self, shape: Shape) -> Shape:
        channels, _ = shape
        return (2 * channels,)

    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        time = np.array([2])
        mean = graph.node("ReduceMean", value, time)
        deviation = graph.node("Sub", value, mean)
        variance = graph.node("ReduceMean", graph.node("Mul", deviation, deviation), time)
        spread = graph.node("Sqrt", graph.node("Add", variance, np.array(EPSILON, np.float32)))
        return graph.node("Flatten", graph.node("Concat", mean, spread, axis=1))


@dataclass(frozen=True)
class Flatten(Layer):
    def output(self, shape: Shape) -> Shape:
        channels, frames = shape
        return (channels * frames,)

    def emit(self, graph: "GraphBuilder", value: str, weights: Arrays) -> str:
        return graph.node("Flatten", value)


def shapes_through(layers: tuple[Layer, ...], example: Shape) -> list[Shape]:
    """The shape before each layer and after the last, for examples of shape `(size,)` or `(frames, channels)`."""
    shapes = [example[::-1]]
    for layer in layers:
        shapes.append(layer.output(shapes[-1]))
        if min(shapes[-1]) < 1:
            raise ValueError(f"Examples of shape {example} leave nothing after {layer}.")
    return shapes
