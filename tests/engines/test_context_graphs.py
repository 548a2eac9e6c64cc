from itertools import product

import numpy as np
import pytest

from isogloss.engines.context_graphs import END, START, Network, in_context, in_sequence
from isogloss.engines.gmm import Gmm
from isogloss.engines.hmm import viterbi
from isogloss.engines.mixture_set import MixtureSet
from isogloss.engines.state_tying import tie_states

UNITS = 3


def one_state_a_context(unit, lefts, rights):
    contexts = list(product(lefts, rights))
    states = [((unit * UNITS + left) * UNITS + right, 0) for left, right in contexts]
    entries = [(left, state, -0.1 * left) for state, (left, _) in enumerate(contexts)]
    exits = [(right, state, -0.3 * right) for state, (_, right) in enumerate(contexts)]
    return Network.of(states, [], entries, exits)


def test_a_loop_in_context_scores_as_its_best_sequence():
    random = np.random.default_rng(0)
    scores, weights = random.normal(size=(4, UNITS**3)), random.normal(size=(UNITS, UNITS))
    units = range(UNITS)
    links = [(a, b, weights[a, b]) for a, b in product(units, units)]
    links += [link for unit in units for link in ((START, unit, 0.0), (unit, END, 0.0))]

    def score(string):
        padded = [0, *string, 0]
        networks = [one_state_a_context(padded[at + 1], [padded[at]], [padded[at + 2]]) for at in range(len(string))]
        return viterbi(in_sequence(networks)[0], scores).score + weights[string[:-1], string[1:]].sum()

    best = max(product(units, repeat=4), key=score)
    found = viterbi(in_context(units, links, one_state_a_context)[0], scores)
    assert found.score == pytest.approx(score(best))
    assert tuple(found.graph.units[found.states]) == best


def test_a_mixture_set_agrees_with_its_mixtures():
    random = np.random.default_rng(0)
    mixtures = [
        Gmm(random.dirichlet([1] * n), random.normal(size=(n, 5)), 1 + random.random((n, 5))) for n in (3, 1, 2)
    ]
    together, frames = MixtureSet.of(mixtures), random.normal(size=(30, 5)).astype(np.float32)
    expected = np.column_stack([gmm.log_likelihoods(frames) for gmm in mixtures])
    np.testing.assert_allclose(together.scores(frames), expected, atol=1e-4)

    within = together.scores_within(frames, np.array([2, 0]), np.array([[0, -5, 10], [1, 20, 99]]))
    np.testing.assert_allclose([within[:10, 0], within[20:, 1]], [expected[:10, 2], expected[20:, 0]], atol=2e-3)
    assert np.isfinite(within).sum() == 20

    sums = together.statistics(frames, np.repeat(np.int32([2, 0]), 15))
    np.testing.assert_allclose(sums.second[:3], mixtures[0].statistics(frames[15:]).second, atol=2e-2)
    assert np.diff(together.grown(9, np.array([1000, 1000, 10])).offsets).tolist() in ([4, 3, 2], [3, 4, 2])


def test_a_tree_finds_the_class_that_matters_and_applies_it_to_unseen_contexts():
    contexts = np.array([(1, 0, left, right) for left in (0, 1, 2) for right in (0, 1, 2, 3)])
    means = np.where(contexts[:, 2] >= 2, 3.0, 0.0)
    sums = 50 * np.column_stack([np.ones(len(means)), means, means**2 + 1])
    questions = np.array([[1, 0, 1, 0], [0, 0, 1, 1]], bool)
    table = tie_states(contexts, sums, questions, leaves=5, least_frames=10)
    assert table[1, 0].tolist() == [[1] * 4, [1] * 4, [4] * 4, [4] * 4]
