from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from isogloss.engines.hmm import BestPath, HmmGraph, NoPathError, forward_backward, viterbi
from isogloss.engines.hmm_graphs import Slot, loop_graph, sequence_graph
from isogloss.engines.lattice import draw_lattice


def random_graph(random, size=4):
    """Sparse, with tied states and with states that may not start or end."""
    sources, targets = np.nonzero((random.random((size, size)) < 0.4) | np.eye(size, dtype=bool))
    initial, final = np.where(random.random((2, size)) < 0.5, random.normal(size=(2, size)), -np.inf)
    initial[0] = final[0] = 0.0
    weights = random.normal(size=len(sources))
    return HmmGraph.from_arcs(random.integers(3, size=size), sources, targets, weights, initial=initial, final=final)


def all_paths(graph, scores):
    """Every possible sequence of states, and its score."""
    table = np.full((len(graph.emissions),) * 2, -np.inf)
    table[graph.sources, graph.targets] = graph.weights
    paths = np.array(list(product(range(len(table)), repeat=len(scores))))
    totals = graph.initial[paths[:, 0]] + graph.final[paths[:, -1]] + table[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    totals += scores[np.arange(len(scores)), graph.emissions[paths]].sum(axis=1)
    return paths[totals > -np.inf], totals[totals > -np.inf]


@pytest.mark.parametrize("seed", range(20))
def test_searches_agree_with_enumeration(seed):
    random = np.random.default_rng(seed)
    graph, scores = random_graph(random), random.normal(size=(1 + seed % 6, 3)) * 3
    paths, totals = all_paths(graph, scores)
    chances = np.exp(totals - logsumexp(totals))

    best = viterbi(graph, scores)
    assert best.score == pytest.approx(totals.max(), abs=1e-4)
    assert best.states.tolist() == paths[totals.argmax()].tolist()

    posteriors = forward_backward(graph, scores)
    assert posteriors.log_likelihood == pytest.approx(logsumexp(totals), abs=1e-4)
    occupancy = np.einsum("p,pts->ts", chances, np.eye(4)[paths])
    assert posteriors.pooled(np.arange(4), 4) == pytest.approx(occupancy, abs=1e-5)
    taken = (paths[:, :-1, None] == graph.sources) & (paths[:, 1:, None] == graph.targets)
    assert posteriors.arc_counts == pytest.approx(chances @ taken.sum(axis=1), abs=1e-5)


def test_searches_agree_with_hmmlearn_on_a_long_sequence():
    from hmmlearn.hmm import CategoricalHMM

    random = np.random.default_rng(0)
    peer = CategoricalHMM(5)
    peer.startprob_, peer.transmat_ = random.dirichlet(np.ones(5)), random.dirichlet(np.ones(5), 5)
    peer.emissionprob_ = random.dirichlet(np.ones(7), 5)
    symbols = random.integers(7, size=(3000, 1))
    sources, targets = np.indices((5, 5)).reshape(2, -1)
    weights, initial = np.log(peer.transmat_).ravel(), np.log(peer.startprob_)
    graph = HmmGraph.from_arcs(range(5), sources, targets, weights, initial=initial, final=np.zeros(5))
    scores = np.log(peer.emissionprob_).T[symbols[:, 0]]

    assert viterbi(graph, scores).score == pytest.approx(peer.decode(symbols)[0], abs=1e-2)
    posteriors = forward_backward(graph, scores)
    assert posteriors.log_likelihood == pytest.approx(peer.score(symbols), abs=1e-2)
    assert posteriors.pooled(np.arange(5), 5) == pytest.approx(peer.predict_proba(symbols), abs=1e-5)


def spoken(emissions, count=4):
    return np.where(np.eye(count)[emissions], 0.0, -20.0)


@pytest.mark.parametrize(
    ("emissions", "places"),
    [
        ([1, 1, 2, 3], [(1, 0, 0), (1, 0, 1), (3, 0, 0)]),
        ([0, 2, 0, 0, 3, 3], [(0, 0, 0), (1, 1, 0), (2, 0, 0), (3, 0, 0)]),
    ],
)
def test_silence_is_optional_and_variants_compete(emissions, places):
    pause = Slot([[[0]]], optional=True)
    graph, place_of = sequence_graph([pause, Slot([[[1], [2]], [[2]]]), pause, Slot([[[3]]]), pause])
    best = viterbi(graph, spoken(emissions))
    assert best.score == 0
    assert list(map(tuple, place_of[best.visits()[0]])) == places


@pytest.mark.parametrize("search", [viterbi, forward_backward])
def test_the_narrowest_beam_still_reaches_the_end_and_too_few_frames_do_not(search):
    graph, _ = sequence_graph([Slot([[[0, 1, 2, 3]]])])
    assert search(graph, spoken([0] * 9), beam=1).states.tolist() == [0] * 6 + [1, 2, 3]
    with pytest.raises(NoPathError):
        search(graph, spoken([0, 1, 2]))


def test_a_beam_keeps_few_states_of_a_large_graph_and_the_same_answer():
    random = np.random.default_rng(0)
    said = np.cumsum(random.integers(1, 4, 500)) % 4
    graph, _ = sequence_graph([Slot([[[emission]]]) for emission in said])
    scores = spoken(np.repeat(said, 3)) + random.normal(size=(1500, 4))
    narrow = forward_backward(graph, scores, beam=30)
    assert len(narrow.states) < 5 * len(scores)
    assert narrow.log_likelihood == pytest.approx(forward_backward(graph, scores).log_likelihood)
    assert viterbi(graph, scores, beam=30).score == pytest.approx(viterbi(graph, scores).score)


def test_durations_make_each_state_a_distribution():
    graph = loop_graph([[0, 1], [1, 2]], np.log([0.3, 0.7])).timed(np.array([0.2, 0.5, 0.9]))
    assert np.bincount(graph.sources, np.exp(graph.weights)) == pytest.approx(1)


def test_lattice_posteriors_agree_with_enumeration():
    random = np.random.default_rng(1)
    graph = loop_graph([[0, 1], [2, 1]], random.normal(size=(2, 2))).timed(np.array([0.4, 0.5, 0.7]))
    scores = random.normal(size=(7, 3))
    paths, totals = all_paths(graph, scores)
    expected = Counter()
    for path, chance in zip(paths, np.exp(totals - logsumexp(totals)), strict=True):
        units, edges = BestPath(graph, path, 0.0).visits()
        expected.update(dict.fromkeys(zip(edges, edges[1:], units, strict=False), chance))

    lattice = draw_lattice(forward_backward(graph, scores), viterbi(graph, scores), floor=0)
    found = dict(zip(zip(lattice.starts, lattice.ends, lattice.labels, strict=True), lattice.posteriors, strict=True))
    assert found == pytest.approx(dict(expected), abs=1e-5)


@pytest.mark.parametrize("floor", [0.001, 0.9])
def test_a_pruned_lattice_stays_whole_and_holds_the_best_path(floor):
    graph = loop_graph(np.arange(12).reshape(4, 3), 0.0)
    scores = np.random.default_rng(2).normal(size=(200, 12))
    best = viterbi(graph, scores)
    lattice = draw_lattice(forward_backward(graph, scores), best, floor=floor, resolution=3)
    flow = np.bincount(lattice.starts, lattice.posteriors, 201) - np.bincount(lattice.ends, lattice.posteriors, 201)
    assert flow == pytest.approx([1] + [0] * 199 + [-1], abs=1e-5)
    units, edges = best.visits()
    assert set(zip(edges // 3 * 3, units, strict=False)) <= set(zip(lattice.starts, lattice.labels, strict=True))
