import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import logm

from isogloss.engines.pieces import Pieces, correlations, gate, jitter, mask, stretch


@given(st.lists(st.integers(1, 60), min_size=1, max_size=4), st.integers(1, 20), st.integers(1, 20))
def test_pieces_cover_their_own_sequence_and_no_other(sizes, length, hop):
    sequences = [100 * owner + np.arange(size)[:, None] for owner, size in enumerate(sizes)]
    pieces = Pieces.cut(sequences, length, min(hop, length))
    for owner, frames in enumerate(sequences):
        batch = pieces[np.flatnonzero(pieces.owners == owner)]
        assert batch.shape[1:] == (length, 1)
        assert set(batch.ravel()) == set(frames.ravel())


def test_stretching_interpolates():
    np.testing.assert_allclose(stretch(np.array([[0.0, 4], [2, 0]]), 3), [[0, 4], [1, 2], [2, 0]])


def test_jitter_is_the_papers():
    batch = np.zeros((40, 300, 13), np.float32)
    changed = jitter(batch, np.random.default_rng(0))
    assert not batch.any()
    assert (np.sort((changed != 0).sum(axis=1)) == [0] * 8 + [50] * 5).all()
    assert changed[changed != 0].mean() == pytest.approx(0.2, abs=3e-4)
    assert changed[changed != 0].std() == pytest.approx(0.005, rel=0.05)


def test_masks_are_short_runs_of_frames_and_of_channels():
    batch = np.random.default_rng(0).normal(size=(30, 50, 10))
    hidden = mask(batch, np.random.default_rng(1)) != batch
    frames, channels = hidden.all(axis=2), hidden.all(axis=1)
    np.testing.assert_array_equal(hidden, frames[:, :, None] | channels[:, None])
    assert (frames.sum(axis=1).max(), channels.sum(axis=1).max()) == (10, 2)


def test_correlations_are_a_matrix_logarithm():
    piece = 1000 * np.random.default_rng(0).normal(size=(80, 3)) @ np.triu(np.ones((3, 3)))
    expected = logm(np.corrcoef(piece.T) + 0.01 * np.eye(3))[np.triu_indices(3)]
    np.testing.assert_allclose(correlations(piece[None])[0, 6:], expected, atol=1e-3)


def test_the_gate_keeps_loud_and_quiet_frames_apart():
    level = np.repeat([0.0, 60.0], 50)
    movement = np.tile([1.0, -1.0], 50)
    _, loud, _, quiet = np.abs(gate(np.column_stack([level, movement])[None], 2)[0].T)
    assert loud[:50].max() < 0.1 < 0.9 < loud[50:].min()
    assert quiet[50:].max() < 0.1 < 0.9 < quiet[:50].min()
