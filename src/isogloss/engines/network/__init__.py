"""Small neural classifiers. PyTorch trains them; they are stored as arrays and scored without it."""

from isogloss.engines.network.layers import (
    Activation,
    BatchNorm,
    Conv,
    Dense,
    Dropout,
    Flatten,
    Halves,
    LastStep,
    Layer,
    Lstm,
    MaxPool,
    Residual,
    Statistics,
)
from isogloss.engines.network.trained import Epoch, Network
from isogloss.engines.network.training import Examples, Schedule, train_network

__all__ = [
    "Activation",
    "BatchNorm",
    "Conv",
    "Dense",
    "Dropout",
    "Epoch",
    "Examples",
    "Flatten",
    "Halves",
    "LastStep",
    "Layer",
    "Lstm",
    "MaxPool",
    "Network",
    "Residual",
    "Schedule",
    "Statistics",
    "train_network",
]
