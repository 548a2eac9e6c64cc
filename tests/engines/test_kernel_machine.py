import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from isogloss.engines.kernel_machine import KernelMachine
from isogloss.engines.self_adaptation import Adaptation

LABELS = np.arange(120) % 3


def clusters(centres):
    return np.asarray(centres)[LABELS] + np.random.default_rng(0).normal(0, 0.4, (120, 2))


def test_scores_and_held_out_scores_are_those_of_kernel_ridge_regression():
    vectors, folds = clusters([[0, 0], [1, 0], [0, 1]]), np.arange(120) // 40 - 1
    machine, held_out = KernelMachine.fit(vectors, LABELS, folds, cost=1, gamma=0.7, seed=0)
    peer, targets = KernelRidge(alpha=1, kernel="rbf", gamma=float(machine.gamma)), np.eye(3)[LABELS] - 1 / 3
    assert machine.scores(vectors) == pytest.approx(peer.fit(vectors, targets).predict(vectors), abs=0.01)
    without = peer.fit(vectors[:80], targets[:80])
    assert held_out[80:] == pytest.approx(without.predict(vectors[80:]), abs=0.01)
    assert not held_out[:40].any()


def nearest(vectors, centres):
    return -np.linalg.norm(vectors[:, None] - np.array(centres), axis=2) / 6


def test_adaptation_follows_classes_that_have_moved():
    vectors = clusters([[1.6, 0], [4.6, 0], [7.6, 0]])
    scores = nearest(vectors, [[0, 0], [3, 0], [6, 0]])
    assert np.mean(scores.argmax(axis=1) == LABELS) < 0.7
    assert (Adaptation.fit(vectors, scores).scores(vectors, scores).argmax(axis=1) == LABELS).all()


def test_adaptation_does_not_invent_an_absent_class():
    vectors = clusters([[0, 0], [3, 0], [3, 0]])
    assert Adaptation.fit(vectors, nearest(vectors, [[0, 0], [3, 0], [6, 0]])) is None
