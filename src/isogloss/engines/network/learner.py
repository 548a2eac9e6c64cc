"""Layers in PyTorch, with their optimiser. This is the only module that imports PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import prod

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from isogloss.engines.network import layers as kinds
from isogloss.engines.network.layers import EPSILON, Layer, Shape, shapes_through
from isogloss.runtime.cache import Arrays
from isogloss.runtime.errors import IsoglossError

_LONGEST_GRADIENT = 5.0


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums split among threads would round differently with each number of jobs. Denormal numbers would be slow."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)


class Learner:
    """A network in training. It draws on a generator of its own, so several can train at once, reproducibly."""

    def __init__(
        self, layers: tuple[Layer, ...], example: Shape, decay: float, smoothing: float, seed: int, device: str
    ) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise IsoglossError("--device cuda needs an NVIDIA GPU and a build of PyTorch for CUDA.")
        self._device, self._smoothing = device, smoothing
        self._random = torch.Generator(device).manual_seed(seed)
        self._layers = list(zip(layers, shapes_through(layers, example), strict=False))
        self._modules = nn.ModuleList(_holder(layer, shape) for layer, shape in self._layers).to(device)
        for module in self._modules:
            self._initialise(module)
        self._optimiser = torch.optim.AdamW(self._modules.parameters(), weight_decay=decay, fused=True)

    def _initialise(self, module: nn.Module) -> None:
        """Glorot's uniform weights and zero biases, but for an LSTM's forget gates, which start open."""
        for name, values in module.named_parameters():
            if values.ndim > 1:
                shape = values.shape[1:] if isinstance(module, _Halves) else values.shape
                bound = (6 / ((shape[0] + shape[1]) * prod(shape[2:]))) ** 0.5
                nn.init.uniform_(values, -bound, bound, generator=self._random)
            elif name.startswith("bias"):
                nn.init.zeros_(values)
                if name == "bias_ih_l0":
                    values.data.view(4, -1)[1] = 1

    def take_up(self, weights: list[Arrays]) -> None:
        """Start the first layers from the given weights."""
        for module, arrays in zip(self._modules, weights, strict=False):
            module.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()}, strict=False)

    def _logits(self, inputs: np.ndarray, answers: int) -> Tensor:
        """Answers × classes, from standardised inputs."""
        value = torch.as_tensor(inputs, dtype=torch.float32, device=self._device).swapaxes(1, -1)
        for (layer, _), module in zip(self._layers, self._modules, strict=True):
            value = self._forward(layer, module, value)
        value = value.reshape(answers, -1)
        return functional.pad(value, (1, 0)) if value.shape[1] == 1 else value

    def _forward(self, layer: Layer, module: nn.Module, value: Tensor) -> Tensor:
        match layer:
            case kinds.Activation(function):
                return getattr(torch, function)(value)
            case kinds.Dropout(rate) if module.training:
                kept = torch.rand(value.shape, generator=self._random, device=self._device).ge_(rate)
                return value * kept.div_(1 - rate)
            case kinds.Residual():
                return value + module(value).relu()
            case kinds.Lstm():
                return module(value.permute(2, 0, 1))[0].permute(1, 2, 0)
            case kinds.LastStep():
                return value[:, :, -1]
            case kinds.Statistics():
                mean = value.mean(2)
                return torch.cat([mean, ((value - mean[:, :, None]).square().mean(2) + EPSILON).sqrt()], 1)
        return module(value)

    def step(self, inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray, rate: float | None) -> np.ndarray:
        """A batch's weighted sums of losses and of right answers. With a `rate`, learn from it too."""
        targets = torch.as_tensor(labels.ravel(), dtype=torch.int64, device=self._device)
        each = labels[0].size
        shares = torch.as_tensor(weights.repeat(each) / each, dtype=torch.float32, device=self._device)
        self._modules.train(rate is not None)
        with torch.set_grad_enabled(rate is not None):
            logits = self._logits(inputs, len(targets))
            loss = shares @ functional.cross_entropy(logits, targets, reduction="none", label_smoothing=self._smoothing)
            if rate is not None:
                self._optimiser.param_groups[0]["lr"] = rate
                self._optimiser.zero_grad()
                (loss / len(labels)).backward()
                nn.utils.clip_grad_norm_(self._modules.parameters(), _LONGEST_GRADIENT, foreach=True)
                self._optimiser.step()
        return np.array([loss.item(), shares[logits.argmax(1) == targets].sum().item()])

    def weights(self) -> list[Arrays]:
        """A copy of each layer's weights."""
        return [
            {name: module.state_dict()[name].cpu().numpy().copy() for name in layer.weights(shape)}
            for (layer, shape), module in zip(self._layers, self._modules, strict=True)
        ]


class _Halves(nn.Module):
    def __init__(self, size: int, units: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(2, units, size // 2))
        self.bias = nn.Parameter(torch.empty(2 * units))

    def forward(self, value: Tensor) -> Tensor:
        return torch.cat(list(map(functional.linear, value.chunk(2, 1), self.weight, self.bias.chunk(2))), 1)


def _holder(layer: Layer, shape: Shape) -> nn.Module:
    """The module that holds a layer's weights."""
    match layer:
        case kinds.Dense(units):
            return nn.Linear(shape[0], units)
        case kinds.Halves(units):
            return _Halves(shape[0], units)
        case kinds.BatchNorm():
            return nn.BatchNorm1d(shape[0], eps=EPSILON)
        case kinds.Conv(channels, width, stride):
            return nn.Conv1d(shape[0], channels, width, stride)
        case kinds.Residual(dilation):
            return nn.Conv1d(shape[0], shape[0], 3, dilation=dilation, padding=dilation)
        case kinds.MaxPool(width):
            return nn.MaxPool1d(width)
        case kinds.Lstm(units):
            return nn.LSTM(shape[0], units)
        case kinds.Flatten():
            return nn.Flatten()
    return nn.Identity()
