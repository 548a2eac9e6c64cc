"""HLDA, VTLN, total variability and the back ends that discount nuisance."""

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from isogloss.engines.classifiers import balanced_weights
from isogloss.engines.gmm import Gmm
from isogloss.engines.hlda import fit_hlda, fit_lda
from isogloss.engines.nuisance import fit_projected_ridge, fit_whitened_gaussians
from isogloss.engines.total_variability import TotalVariability
from isogloss.engines.vtln import choose_warp, fit_warp_model


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_hlda_keeps_a_direction_in_which_only_the_variances_differ(random):
    """Source 0 tells the Gaussians apart by its mean and source 1 by its variance. LDA could not find the second."""
    sides = np.repeat([0, 1], 3000)
    sources = random.normal(size=(6000, 4))
    sources[:, 0] += 20 * sides
    sources[:, 1] *= 1 + 4 * sides
    mixing = np.eye(4) + 0.2 * random.normal(size=(4, 4))
    frames = sources @ mixing
    halves = frames.reshape(2, -1, 4)
    projection = fit_hlda(Gmm(np.full(2, 0.5), halves.mean(axis=1), halves.var(axis=1)), frames, 2)
    assert np.degrees(subspace_angles(mixing @ projection, np.eye(4)[:, :2])).max() < 10


def test_lda_spans_what_scikit_learn_finds(random):
    classes = np.repeat(np.arange(4), 2000)
    frames = (random.normal(size=(8000, 6)) + 2 * random.normal(size=(4, 6))[classes]) @ random.normal(size=(6, 6))
    projection = fit_lda(frames, classes, classes // 2, 2)
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(frames, classes).scalings_[:, :2]
    assert np.degrees(subspace_angles(projection, theirs)).max() < 0.5
    assert (frames @ projection).std(axis=0) == pytest.approx(1, rel=1e-3)


def test_the_chosen_warp_undoes_each_speakers_own(random):
    def utterance(own):
        """Two clusters along a diagonal, which turns as the warp leaves the speaker's."""
        points = np.outer(random.choice([-1, 1], 100), [1, 0]) + 0.1 * random.normal(size=(100, 2))
        angles = np.pi / 4 + 0.35 * (np.arange(3) - own)
        return np.array([points @ [[np.cos(a), np.sin(a)], [-np.sin(a), np.cos(a)]] for a in angles], np.float32)

    model = fit_warp_model([utterance(1) for _ in range(20)])
    assert [choose_warp(model, utterance(own)) for own in (0, 1, 2)] == [0, 1, 2]


def statistics_of(loadings, factors, random):
    counts = random.integers(5, 30, (len(loadings), 1))
    sums = counts * (loadings @ factors) + np.sqrt(counts) * random.normal(size=loadings.shape[:2])
    return np.hstack([counts, sums]).astype(np.float32)


def test_an_ivector_is_a_ridge_regression(random):
    loadings = random.normal(size=(4, 3, 2))
    statistics = statistics_of(loadings, np.ones(2), random)
    roots = np.sqrt(statistics[:, :1])
    design = np.vstack([(roots[:, :, None] * loadings).reshape(-1, 2), np.eye(2)])
    expected = np.linalg.lstsq(design, np.append(statistics[:, 1:] / roots, [0, 0]))[0]
    np.testing.assert_allclose(TotalVariability(loadings).ivector(statistics), expected, rtol=1e-5)


def test_em_recovers_the_total_variability(random):
    loadings = random.normal(size=(4, 3, 2))
    corpus = [statistics_of(loadings, factors, random) for factors in random.normal(size=(600, 2))]
    found, truth = TotalVariability.fit(corpus, 2, iterations=5).loadings.reshape(-1, 2), loadings.reshape(-1, 2)
    assert np.linalg.norm(found @ found.T - truth @ truth.T) < 0.15 * np.linalg.norm(truth @ truth.T)


def test_projected_ridge_is_pca_within_classes_and_then_scikit_learns_ridge(random):
    from sklearn.linear_model import Ridge

    labels = np.repeat([0, 1, 2], [20, 10, 6])
    vectors = random.normal(size=(36, 50)) + random.normal(size=(3, 50))[labels]
    directions, linear = fit_projected_ridge(vectors, labels, nuisance=3, penalty=2.0)
    within = vectors - np.array([vectors[labels == label].mean(axis=0) for label in range(3)])[labels]
    leading = np.linalg.svd(within)[2][:3].T
    np.testing.assert_allclose(directions @ directions.T, leading @ leading.T, atol=1e-8)
    cleaned = np.column_stack([vectors - vectors @ leading @ leading.T, np.ones(36)])
    peer = Ridge(2.0, fit_intercept=False).fit(cleaned, np.eye(3)[labels] - 1 / 3, balanced_weights(labels))
    np.testing.assert_allclose(linear.scores(vectors), peer.predict(cleaned), atol=1e-8)


def test_whitened_gaussians_are_linear_discriminant_analysis(random):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    labels = np.repeat([0, 1, 2], [30, 20, 9])
    vectors = random.normal(size=(59, 4)) @ random.normal(size=(4, 4)) + labels[:, None]
    whitening, linear = fit_whitened_gaussians(vectors, labels, shrinkage=0)
    peer = LinearDiscriminantAnalysis("lsqr", priors=np.full(3, 1 / 3)).fit(vectors, labels)
    np.testing.assert_allclose(
        linear.scores(vectors @ whitening), peer.decision_function(vectors) + np.log(3), atol=1e-6
    )
