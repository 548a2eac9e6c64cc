"""Anti-models, trees and vectors, on strings from Markov chains."""

from dataclasses import replace

import numpy as np
import pytest

from isogloss.engines import ngram_classes
from isogloss.engines.lattice_counts import count_trigrams, single_path, stack_counts
from isogloss.engines.ngram import decode
from isogloss.engines.ngram_classes import ClassNgrams, Training
from isogloss.engines.ngram_tree import HistoryTrees
from isogloss.engines.ngram_vectors import NgramVectors
from isogloss.engines.score_weights import ScoreWeights
from isogloss.engines.splits import NO_FOLD

SIZE, CLASSES = 9, 3
EVERY_TRIGRAM = decode(np.arange(SIZE**3), SIZE, 3)


def strings(seed, difference, count=120, length=12):
    """Each class follows a phone with its own favourite that share of the time."""
    random, labels, rows = np.random.default_rng(seed), np.arange(count) % CLASSES, []
    for label in labels:
        phones = [random.integers(SIZE - 1)]
        for _ in range(length):
            phones.append(phones[-1] + label + 1 if random.random() < difference else random.integers(SIZE - 1))
        rows.append(count_trigrams(single_path(np.array(phones) % (SIZE - 1) + 1), SIZE))
    return rows, labels


def training(seed, difference):
    rows, labels = strings(seed, difference)
    return Training(*stack_counts(rows, SIZE), SIZE, labels, np.arange(len(labels)) % 4)


def accuracy(weigh, seed, difference):
    rows, labels = strings(seed, difference)
    grams, counts = stack_counts(rows, SIZE)
    return np.mean((counts @ weigh(grams)).argmax(axis=1) == labels)


@pytest.mark.parametrize("anti", [False, True])
def test_models_tell_chains_apart(anti):
    models, _ = ClassNgrams.fit(training(0, 0.5), anti=anti)
    assert accuracy(ClassNgrams.restore(models.state()).weights, 1, 0.5) > 0.9


def test_mistakes_are_taken_out_of_fold():
    """Classes that do not differ are told apart without error on the training rows, and by chance out of fold."""
    data = training(2, 0.0)
    own_rows = data.scores(data.membership, np.ones(len(data.labels), bool))
    assert np.mean(own_rows.argmax(axis=1) == data.labels) > 0.95
    mistakes = ngram_classes._Folds(data).mistakes()
    assert not (mistakes * data.membership).any()
    assert mistakes.sum(axis=1).mean() == pytest.approx(2 / 3, abs=0.03)


def test_a_fold_has_no_part_in_the_anti_models_that_choose_k_on_it():
    data = training(3, 0.3)
    relabelled = replace(data, labels=np.where(data.fold_of == 0, (data.labels + 1) % CLASSES, data.labels))
    first, second = (ngram_classes._Folds(version).mistakes(0) for version in (data, relabelled))
    assert first[data.fold_of != 0].any()
    np.testing.assert_allclose(first, second, atol=1e-6)


def test_without_folds_there_are_no_anti_models():
    data = training(4, 0.5)
    models, _ = ClassNgrams.fit(replace(data, fold_of=np.full(len(data.labels), NO_FOLD)), anti=True)
    assert models.anti_models is None
    assert accuracy(models.weights, 5, 0.5) > 0.9


def test_weights_go_to_the_scores_that_know_the_class():
    random, labels = np.random.default_rng(0), np.arange(3000) % 3
    scores = random.normal(size=(3, 3000, 3)) + np.array([1, 0.5, 0])[:, None, None] * np.eye(3)[labels]
    scores[0, :, 1] += 5
    fitted = ScoreWeights.fit(scores, labels, np.ones(3000))
    # For Gaussians of unit variance, the best weight is the distance between the means.
    np.testing.assert_allclose(fitted.weights, [1, 0.5, 0], atol=0.07)
    assert fitted.offsets[0] - fitted.offsets[1] == pytest.approx(5, abs=0.4)


def test_trees_are_distributions_that_tell_chains_apart():
    data = training(6, 0.5)
    counts = data.counts.T @ data.membership
    trees = HistoryTrees.fit(data.grams, counts, SIZE, trees=1, least=40, relevance=20, seed=0)
    sums = np.exp(trees.log_probabilities(EVERY_TRIGRAM)).reshape(-1, SIZE, CLASSES).sum(axis=1)
    np.testing.assert_allclose(sums, 1, rtol=1e-5)
    assert accuracy(trees.log_probabilities, 7, 0.5) > 0.9


def test_a_tree_finds_the_set_and_the_place_that_matter():
    chosen = np.isin(EVERY_TRIGRAM[:, 0], [1, 4, 5, 8])
    counts = np.where(chosen == (EVERY_TRIGRAM[:, 2] < 4), 9.0, 1.0)[:, None]
    trees = HistoryTrees.fit(EVERY_TRIGRAM, counts, SIZE, trees=1, least=counts.sum() / 3, relevance=1, seed=0)
    leaves = trees.leaf_of[0].reshape(SIZE, SIZE)
    assert ((leaves == leaves[1, 0]) == chosen.reshape(SIZE, SIZE, SIZE)[:, :, 0]).all()


def test_trigram_weights_share_out_a_vectors_score():
    rows, _ = strings(8, 0.3)
    space = NgramVectors.fit(rows[1:], SIZE, most=30)
    assert len(space.chosen) == SIZE + 30 + 30
    coefficients = np.random.default_rng(0).normal(size=(len(space.chosen), 2))
    assert np.linalg.norm(space.vector(rows[0])) == pytest.approx(1)
    mean = np.average(space.weights(rows[0], coefficients), axis=0, weights=rows[0].counts)
    np.testing.assert_allclose(mean, space.vector(rows[0]) @ coefficients, rtol=1e-4)


def test_a_score_is_the_model_less_k_times_the_anti_model():
    fitted = replace(ClassNgrams.fit(training(9, 0.3), anti=True)[0], k=0.3)
    own, anti = (models.log_probabilities(EVERY_TRIGRAM) for models in (fitted.models, fitted.anti_models))
    np.testing.assert_allclose(fitted.weights(EVERY_TRIGRAM), own - 0.3 * anti, atol=1e-4)
