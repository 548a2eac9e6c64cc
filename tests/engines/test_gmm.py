import tracemalloc
from collections.abc import Sequence

import numpy as np
import pytest
from scipy import special, stats

from isogloss import using
from isogloss.engines.discriminative import CRITERIA, Objective, train_discriminatively
from isogloss.engines.em import accumulate, train_gmm, variance_floor
from isogloss.engines.gmm import Gmm, GmmBank


def mixture(components, dimensions=3, seed=0, offset=0.0):
    random = np.random.default_rng(seed)
    shape = components, dimensions
    return Gmm(random.dirichlet(np.full(components, 5)), random.normal(offset, 2, shape), random.uniform(0.3, 2, shape))


def draw(gmm, count, seed=0):
    random = np.random.default_rng(seed)
    chosen = random.choice(len(gmm), count, p=gmm.weights)
    return random.normal(gmm.means[chosen], np.sqrt(gmm.variances[chosen])).astype(np.float32)


def log_densities(gmm, frames):
    return np.log(gmm.weights) + stats.norm.logpdf(frames[:, None], gmm.means, np.sqrt(gmm.variances)).sum(axis=2)


def objective(criterion="mmi", scale=2.0, segment=5, smoothing=0.0, equalise=True):
    return Objective(criterion, scale, segment, smoothing, equalise)


@pytest.mark.parametrize("offset", [0.0, 1000.0])
@pytest.mark.parametrize("sizes", [(1, 4), (20, 3)])
def test_mixtures_alone_and_in_a_bank_agree_with_brute_force(sizes, offset):
    mixtures = [mixture(size, seed=size, offset=offset) for size in sizes]
    frames = draw(mixtures[1], 700)
    weights = np.random.default_rng(0).random((700, 2))
    bank = GmmBank(mixtures)
    alone = [gmm.statistics(frames, own) for gmm, own in zip(mixtures, weights.T, strict=True)]
    alignment = bank.align(frames)
    together = bank.to_statistics(alignment.sums(weights.T), (weights.T * alignment.log_likelihoods).sum(axis=1))
    assert np.allclose(bank.take(np.array([1])).log_likelihoods(frames), bank.log_likelihoods(frames)[:, 1:])
    for index, found in [*enumerate(together), *enumerate(alone)]:
        gmm = mixtures[index]
        densities = log_densities(gmm, frames)
        posteriors = special.softmax(densities, axis=1).T * weights[:, index]
        expected = special.logsumexp(densities, axis=1)
        np.testing.assert_allclose(bank.log_likelihoods(frames)[:, index], expected, atol=1e-3)
        for power, sums in enumerate([found.occupancy[:, None].repeat(3, axis=1), found.first, found.second]):
            values = frames.astype(float) ** power
            np.testing.assert_allclose(sums, posteriors @ values, rtol=1e-4, atol=1e-4 * np.abs(values).max())
        assert found.log_likelihood == pytest.approx(expected @ weights[:, index], rel=1e-5)


@pytest.mark.filterwarnings("ignore:Best performing")
def test_one_step_of_em_is_scikit_learns():
    from sklearn.mixture import GaussianMixture

    gmm, frames = mixture(4, offset=500), draw(mixture(3, seed=1, offset=500), 2000)
    start = {"weights_init": gmm.weights, "means_init": gmm.means, "precisions_init": 1 / gmm.variances}
    peer = GaussianMixture(4, covariance_type="diag", max_iter=1, reg_covar=0, init_params="random", **start)
    peer.fit(frames.astype(float))
    ours = gmm.updated(accumulate(gmm, np.array_split(frames, 70)), 0)
    np.testing.assert_allclose(ours.weights, peer.weights_, atol=1e-5)
    np.testing.assert_allclose(ours.means, peer.means_, atol=1e-3)
    np.testing.assert_allclose(ours.variances, peer.covariances_, rtol=1e-3)


def test_splitting_finds_a_known_mixture_on_any_number_of_jobs():
    truth = Gmm(np.array([0.2, 0.3, 0.5]), np.array([[-6.0, 0], [0, 5], [7, 1]]), np.ones((3, 2)))
    utterances = np.array_split(draw(truth, 4000), 80)
    with using(1):
        found = train_gmm(utterances, 3, passes=12)
    with using(2):
        np.testing.assert_array_equal(train_gmm(utterances, 3, passes=12).means, found.means)
    np.testing.assert_allclose(found.means[found.weights.argsort()], truth.means, atol=0.15)


def test_map_is_the_weighted_mean_of_prior_and_data():
    prior = Gmm.single(np.zeros(1), np.ones(1))
    assert prior.adapted(prior.statistics(np.full((4, 1), 5.0)), relevance=16).means[0, 0] == pytest.approx(1)


def test_softening_raises_the_posteriors_to_a_power():
    gmm = mixture(5)
    frames = draw(gmm, 20)
    expected = special.softmax(0.3 * log_densities(gmm, frames), axis=1).sum(axis=0)
    np.testing.assert_allclose(gmm.softened(0.3).statistics(frames).occupancy, expected, rtol=1e-4)


@pytest.mark.parametrize("frames", [np.ones((1, 3)), np.full((500, 3), 7.0), np.tile(np.eye(3) * [1, 1, 0], (99, 1))])
def test_tiny_and_constant_data_give_finite_mixtures(frames):
    gmm = train_gmm([frames], 2048)
    rival = train_gmm([frames + 1], 2048)
    mixtures, history = train_discriminatively(
        [gmm, rival], [frames, frames + 1], np.arange(2), objective(), iterations=2
    )
    assert np.isfinite(history).all()
    assert np.isfinite(GmmBank([gmm, *mixtures]).log_likelihoods(draw(mixture(2), 9))).all()


def test_a_component_without_frames_stays_where_it_is():
    gmm = Gmm(np.full(2, 0.5), np.array([[0.0], [99.0]]), np.ones((2, 1)))
    updated = gmm.updated(gmm.statistics(np.zeros((50, 1))), 0.1)
    assert (updated.means[1, 0], *updated.variances[:, 0]) == (99, 0.1, 1)
    assert updated.weights.min() > 0
    assert variance_floor(gmm) == pytest.approx(0.01 * (1 + 49.5**2))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_slopes_are_the_criterions_derivatives(criterion):
    scores, steps, right = np.tile([0.3, -1.0, 0.8, 0.1], (4, 1)), 1e-6 * np.eye(4), np.eye(4, dtype=bool)[[1] * 4]
    measure = CRITERIA[criterion]
    numeric = (measure(scores + steps, right)[0] - measure(scores - steps, right)[0]) / 2e-6
    np.testing.assert_allclose(measure(scores, right)[1][0], numeric, atol=1e-7)


@pytest.mark.parametrize(("criterion", "reward"), [("mmi", -np.log(4)), ("mwe", 0.25), ("mce", 0.5)])
def test_the_reward_of_an_undecided_segment(criterion, reward):
    np.testing.assert_allclose(CRITERIA[criterion](np.zeros((4, 4)), np.eye(4, dtype=bool))[0], reward)


@pytest.fixture(scope="module")
def classes():
    utterances = [draw(mixture(8, 2, seed=label), 40, seed) for label in range(3) for seed in range(12)]
    start = [train_gmm(utterances[12 * label :][:12], 2) for label in range(3)]
    return start, utterances, np.repeat(range(3), 12)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_objective_rises_at_every_step_and_is_what_brute_force_finds(classes, criterion):
    _, utterances, labels = classes
    mixtures, history = train_discriminatively(*classes, objective(criterion), iterations=4)
    segments = np.concatenate(utterances)
    scores = [special.logsumexp(log_densities(gmm, segments), axis=1).reshape(-1, 5).mean(axis=1) for gmm in mixtures]
    rewards, _ = CRITERIA[criterion](2 * np.transpose(scores), np.eye(3, dtype=bool)[labels.repeat(8)])
    assert (np.diff(history) > 0).all()
    assert history[-1] == pytest.approx(np.mean(rewards), rel=1e-4)


def test_smoothing_holds_the_mixtures_at_their_start(classes):
    def moved(smoothing):
        mixtures, _ = train_discriminatively(*classes, objective(smoothing=smoothing), iterations=3)
        return np.abs(mixtures[0].means - classes[0][0].means).max()

    assert moved(1e5) < 0.02 * moved(0)


def test_equalised_classes_learn_no_priors():
    start = [Gmm.single(np.array([mean]), np.ones(1)) for mean in (-0.5, 0.5)]
    utterances = [draw(start[0], 9000), draw(start[1], 1000)]

    def lead_at_the_boundary(equalise):
        chosen = objective(scale=1, segment=1, equalise=equalise)
        mixtures, _ = train_discriminatively(start, utterances, np.arange(2), chosen, iterations=3)
        return -np.diff(GmmBank(mixtures).log_likelihoods(np.zeros((1, 1)))).item()

    assert abs(lead_at_the_boundary(True)) < 0.1 < 1 < lead_at_the_boundary(False)


def test_mmi_spends_its_gaussians_on_the_boundary():
    from benchmarks.mmi_picture import compare

    likelihood, discriminative = compare()
    assert discriminative.error < 0.6 * likelihood.error
    assert discriminative.distance < 0.9 * likelihood.distance


class Endless(Sequence):
    """Utterances that exist only while they are in use."""

    def __init__(self, seeds):
        self.seeds = seeds

    def __len__(self):
        return len(self.seeds)

    def __getitem__(self, index):
        if isinstance(index, slice):
            return Endless(self.seeds[index])
        return np.random.default_rng(self.seeds[index]).standard_normal((300, 20), np.float32)


def test_memory_does_not_grow_with_the_corpus():
    def peak(count):
        tracemalloc.start()
        utterances = Endless(range(count))
        gmm = train_gmm(utterances, 4, passes=1)
        train_discriminatively([gmm, gmm], utterances, np.arange(count) % 2, objective(segment=300), iterations=1)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    with using(1):
        peak(2)
        assert peak(200) < 1.2 * peak(20)
