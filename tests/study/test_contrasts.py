import numpy as np
import pytest
from scipy.stats import ttest_ind

from isogloss.study.contrasts import contrast, speaker_means
from isogloss.study.stretches import gather


def tokens(speakers, items, classes=2, seed=0):
    """Every speaker says every item once. The evidence is noise."""
    units, said = np.divmod(np.arange(speakers * items), items)
    values = np.random.default_rng(seed).normal(size=(len(units), classes))
    return values - values.mean(axis=1, keepdims=True), said, units % classes, units


def test_two_classes_give_welchs_test_with_bonferronis_correction():
    values, items, labels, units = tokens(13, 4)
    values[(items == 2) & (labels == 1)] += [-2, 2]
    table = contrast(speaker_means(values, items, labels, units))
    oracle = ttest_ind(*(values[(items == 2) & (labels == label), 1] for label in (1, 0)), equal_var=False)
    assert table.index[0] == 2
    assert table.loc[2, "p"] == pytest.approx(4 * oracle.pvalue)
    assert table.loc[2, ["low", "high"]].tolist() == pytest.approx(oracle.confidence_interval(1 - 0.05 / 4))


def test_a_mark_of_one_class_is_found_for_that_class():
    values, items, labels, units = tokens(30, 6, classes=3)
    values[(items == 4) & (labels == 2)] += [-2, -2, 4]
    table = contrast(speaker_means(values, items, labels, units), 2)
    assert table.index[0] == 4
    assert table.loc[4, "low"] < 4 < table.loc[4, "high"]


def test_noise_seldom_gives_any_finding_however_many_items():
    assert sum((contrast(speaker_means(*tokens(12, 60, seed=seed)))["p"] < 0.05).any() for seed in range(20)) <= 3


def test_repeating_a_word_does_not_make_more_speakers():
    once = tokens(8, 3)
    often = [np.repeat(array, 5, axis=0) for array in once]
    np.testing.assert_allclose(contrast(speaker_means(*often)), contrast(speaker_means(*once)))


def test_an_item_needs_three_speakers_in_each_class_that_has_them():
    values, items, labels, units = tokens(9, 2, classes=3)
    kept = ~((items == 0) & (units == 0)) & ~np.isin(units, [2, 5])
    means = speaker_means(values[kept], items[kept], labels[kept], units[kept])
    assert set(means.index.droplevel("unit")) == {(1, 0), (1, 1)}
    assert speaker_means(*tokens(5, 2)).empty


def test_evidence_is_averaged_over_what_was_heard():
    times, evidence = np.array([0.05, 0.15, 0.25, 1.05]), np.array([[1.0], [2], [4], [8]])
    means, heard = gather(times, evidence, [(0.05, 0.2), (0.2, 1.5), (0.5, 0.9)])
    assert means[:, 0] == pytest.approx([5 / 3, 6, 0])
    assert heard == pytest.approx([0.15, 0.2, 0])
