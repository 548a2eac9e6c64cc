from collections import Counter
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.engines.lattice import Lattice
from isogloss.engines.lattice_counts import count_trigrams, find_sequence, single_path, spread_over_frames, stack_counts
from isogloss.engines.ngram import decode, sentence_grams

SIZE = 4


def random_lattice(seed, frames):
    """A lattice, and every path through it as its labels and its posterior."""
    random, arcs, paths = np.random.default_rng(seed), [], {0: [((), 1.0)]}
    for start in range(frames):
        for share in random.dirichlet(np.ones(random.integers(1, 4))) if start in paths else ():
            end, label = min(start + random.integers(1, 3), frames), random.integers(SIZE)
            arcs.append((start, end, label, share * sum(mass for _, mass in paths[start])))
            paths.setdefault(end, []).extend(((*labels, label), mass * share) for labels, mass in paths[start])
    return Lattice(*map(np.array, zip(*arcs, strict=True))), paths[frames]


def as_counter(trigrams):
    return dict(zip(map(tuple, decode(trigrams.keys, SIZE, 3).tolist()), trigrams.counts, strict=True))


@given(st.integers(0, 999), st.integers(1, 7))
def test_expected_counts_equal_those_from_enumerating_all_paths(seed, frames):
    lattice, paths = random_lattice(seed, frames)
    expected = Counter()
    for labels, posterior in paths:
        between_pauses = [list(run) for spoken, run in groupby(labels, bool) if spoken]
        for gram in sentence_grams(between_pauses, 3).tolist():
            expected[tuple(gram)] += posterior
    assert as_counter(count_trigrams(lattice, SIZE)) == pytest.approx(dict(expected))


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([], {}),
        ([0], {}),
        ([2], {(0, 0, 2): 1, (0, 2, 0): 1}),
        ([0, 1, 1, 1, 1, 0, 1], {(0, 0, 1): 2, (0, 1, 1): 1, (1, 1, 1): 2, (1, 1, 0): 1, (0, 1, 0): 1}),
    ],
)
def test_a_string_has_whole_counts(labels, expected):
    assert as_counter(count_trigrams(single_path(np.array(labels, int)), SIZE)) == expected


def test_stacked_rows_share_their_columns():
    rows = [count_trigrams(single_path(np.array(labels, int)), SIZE) for labels in ([1], [], [1, 2])]
    grams, counts = stack_counts(rows, SIZE)
    assert grams.tolist() == [[0, 0, 1], [0, 1, 0], [0, 1, 2], [1, 2, 0]]
    assert counts.toarray().tolist() == [[1, 1, 0, 0], [0, 0, 0, 0], [1, 0, 1, 1]]


@given(st.integers(0, 999), st.integers(1, 7))
def test_the_frames_share_out_the_whole_score(seed, frames):
    lattice, _ = random_lattice(seed, frames)
    keys, counts = count_trigrams(lattice, SIZE)
    weights = np.random.default_rng(seed).normal(size=(len(keys), 2))
    shares = spread_over_frames(lattice, SIZE, keys, weights)
    assert shares.shape == (frames, 2)
    np.testing.assert_allclose(shares.sum(axis=0), counts @ weights, atol=1e-9)


def test_a_weight_falls_on_the_middle_of_its_trigram():
    lattice = single_path(np.array([1, 1, 2, 3, 1]))
    keys, _ = count_trigrams(lattice, SIZE)
    weights = (decode(keys, SIZE, 3) == [1, 2, 3]).all(axis=1, keepdims=True).astype(float)
    assert spread_over_frames(lattice, SIZE, keys, weights).ravel().tolist() == [0, 0, 1, 0, 0]


def test_versions_of_a_sequence_are_one_place():
    arcs = [(0, 3, 1, 0.5), (0, 3, 3, 0.3), (0, 4, 1, 0.2), (3, 6, 2, 0.8), (4, 6, 2, 0.2), (6, 9, 0, 1)]
    lattice = Lattice(*map(np.array, zip(*arcs, (9, 12, 1, 1), (12, 15, 2, 1), strict=True)))
    np.testing.assert_allclose(find_sequence(lattice, [1, 2]), [(0, 6, 0.7), (9, 15, 1)])
    np.testing.assert_allclose(find_sequence(lattice, [0, 3, 2]), [(0, 6, 0.3)])
    assert find_sequence(lattice, [1, 0]) == find_sequence(lattice, [2, 1]) == find_sequence(lattice, [7, 1]) == []
