import subprocess
import sys

import numpy as np
import pytest

from isogloss.engines.network import (
    Activation,
    BatchNorm,
    Conv,
    Dense,
    Dropout,
    Examples,
    Flatten,
    Halves,
    LastStep,
    Lstm,
    MaxPool,
    Network,
    Residual,
    Schedule,
    Statistics,
    train_network,
)
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.modelfile import read_model, write_model
from isogloss.runtime.parallel import parallel_map, using

pytest.importorskip("torch")

SMALL = (Dense(8), Activation(), Dropout(0.1))


def noise(classes, shape=(5,), count=96, separation=0.0, seed=0):
    labels = np.arange(count) % classes
    inputs = np.random.default_rng(seed).normal(size=(count, *shape)).astype(np.float32)
    inputs.T[0] += separation * labels
    return Examples(3 * inputs + 7, labels)


@pytest.mark.parametrize(
    ("hidden", "shape", "classes"),
    [
        ((Dense(6), BatchNorm(), Activation("sigmoid"), Dropout(0.3)), (5,), 2),
        ((Halves(3), Activation()), (6,), 3),
        ((Conv(6), Activation(), MaxPool(3), Flatten()), (20, 3), 3),
        ((Conv(6, 5, 2), BatchNorm(), Residual(1), Residual(4), Statistics()), (21, 3), 2),
        ((Lstm(7), LastStep(), Activation("tanh")), (9, 2), 4),
    ],
)
def test_the_graph_gives_the_loss_that_pytorch_measured(hidden, shape, classes):
    check = noise(classes, shape, separation=1, seed=1)
    network = train_network(hidden, classes, noise(classes, shape, separation=1), Schedule(2, 16, 0.02), check=check)
    loss = -network.log_posteriors(check.inputs)[np.arange(96), check.labels].mean()
    assert loss == pytest.approx(min(epoch.check_loss for epoch in network.history), abs=1e-5)


def test_training_learns_and_the_seed_decides_even_on_threads():
    examples = noise(3, separation=5)

    def scores(seed):
        return train_network(SMALL, 3, examples, Schedule(25, 16, 0.05), seed=seed).log_posteriors(examples.inputs)

    with using(2):
        first, again, other = parallel_map(scores, [1, 1, 2])
    assert (first.argmax(axis=1) == examples.labels).mean() > 0.9
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_an_example_may_have_several_answers():
    inputs = noise(2).inputs
    labels = np.column_stack([inputs[:, :3].argmax(axis=1), inputs[:, :3].argmin(axis=1)])
    network = train_network((), 3, Examples(inputs, labels), Schedule(20, 16, 0.1))
    assert (network.activations(inputs, -1).reshape(-1, 2, 3).argmax(axis=2) == labels).mean() > 0.9


def test_training_may_start_from_another_network():
    first = train_network(SMALL, 3, noise(3), Schedule(1))
    second = train_network(SMALL, 2, noise(2, seed=1), Schedule(1, rate=1e-9), start=first, seed=1)
    np.testing.assert_allclose(second.activations(noise(3).inputs), first.activations(noise(3).inputs), atol=1e-6)


def test_weights_set_the_prior():
    labels = np.arange(64) % 2
    examples = Examples(np.ones((64, 1), np.float32), labels, np.where(labels, 3.0, 1.0))
    network = train_network((), 2, examples, Schedule(100, 64, 0.1, decay=0))
    assert np.exp(network.log_posteriors(examples.inputs))[0] == pytest.approx([0.25, 0.75], abs=0.03)


def test_training_stops_when_the_check_loss_only_rises():
    examples = noise(2, separation=5)
    contrary = Examples(examples.inputs, 1 - examples.labels)
    network = train_network((), 2, examples, Schedule(50, 16, 0.03, patience=2), check=contrary)
    losses = [epoch.check_loss for epoch in network.history]
    assert len(losses) == np.argmin(losses) + 3 < 50


def test_a_saved_network_scores_without_pytorch(tmp_path):
    network = train_network(SMALL, 3, noise(3), Schedule(1))
    write_model(tmp_path / "net", "network", network.state())
    script = """
import sys, numpy
from isogloss.engines.network import Network
from isogloss.runtime.modelfile import read_model
print(read_model(sys.argv[1], "network", Network.restore).log_posteriors(numpy.ones((1, 5)))[0, 0])
sys.exit("torch" in sys.modules)
"""
    printed = subprocess.run([sys.executable, "-c", script, tmp_path / "net"], check=True, capture_output=True).stdout
    assert float(printed) == pytest.approx(network.log_posteriors(np.ones((1, 5)))[0, 0])


@pytest.mark.parametrize("layer", [["Dense", {"units": 9}], ["Loop", {}], ["Activation", {"function": "If"}]])
def test_a_file_whose_layers_do_not_fit_is_refused(tmp_path, layer):
    state = train_network(SMALL, 3, noise(3), Schedule(1)).state()
    state["layers"][layer[0] != "Dense"] = layer
    write_model(tmp_path / "net", "network", state)
    with pytest.raises(IsoglossError, match="damaged"):
        read_model(tmp_path / "net", "network", Network.restore)
