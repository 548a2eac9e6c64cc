from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.engines.ngram import NgramModel, sentence_grams
from isogloss.engines.ngram_arpa import format_arpa, parse_arpa
from isogloss.runtime.errors import IsoglossError

WORDS = ("", "a", "ʃ", "tʲ", "never")
ARPA = """A comment may come first.
\\data\\
ngram 1=4
ngram 2=3

\\1-grams:
-1.0 </s>
-99 <s> -0.5
-0.3 a -0.25
-0.6 b

\\2-grams:
-0.1 <s> a
-0.2 a b
-0.4 b </s>

\\end\\
"""


def sentences(seed, count=30):
    random = np.random.default_rng(seed)
    return [random.choice([1, 2, 3], random.integers(1, 5), p=[0.7, 0.25, 0.05]) for _ in range(count)]


def fitted(seed, order=3):
    grams = sentence_grams(sentences(seed), order)
    return NgramModel.fit(grams, np.ones(len(grams)), len(WORDS))


@given(st.integers(0, 999), st.integers(1, 4), st.integers(0, 40), st.sampled_from([1e-6, 0.3, 50]))
def test_every_history_sums_to_one_with_fractional_counts(seed, order, count, scale):
    random = np.random.default_rng(seed)
    counts = random.exponential(scale, (count, 2)) * (random.random((count, 2)) < 0.7)
    table = NgramModel.fit(random.integers(0, 4, (count, order)), counts, 5).table(order)
    assert np.isfinite(table).all()
    np.testing.assert_allclose(np.exp(table).sum(axis=-2), 1, rtol=1e-9)


def test_whole_counts_agree_with_nltk():
    lm = pytest.importorskip("nltk.lm")
    from nltk import everygrams

    class OverUniform(lm.smoothing.WittenBell):
        """NLTK leaves the unigram unsmoothed, and counts the start as a word."""

        def unigram_score(self, word):
            seen = {name: count for name, count in self.counts.unigrams.items() if name != "<s>"}
            return (seen.get(word, 0) + len(seen) / len(WORDS)) / (sum(seen.values()) + len(seen))

    theirs = lm.models.InterpolatedLanguageModel(OverUniform, 3)
    text = [["<s>", *(WORDS[symbol] for symbol in sentence), "</s>"] for sentence in sentences(0)]
    theirs.fit([everygrams(sentence, max_len=3) for sentence in text], [*WORDS[1:], "<s>", "</s>"])
    ours = np.exp(fitted(0).table(3))
    for first, second, last in product(range(len(WORDS)), repeat=3):
        history = [WORDS[first] or "<s>", WORDS[second]] if second else ["<s>"]
        assert ours[first, second, last] == pytest.approx(theirs.score(WORDS[last] or "</s>", history))


def test_a_count_near_zero_changes_next_to_nothing():
    grams = sentence_grams(sentences(1), 3)
    more = NgramModel.fit(np.vstack([grams, [1, 1, 4]]), np.append(np.ones(len(grams)), 1e-9), len(WORDS))
    np.testing.assert_allclose(more.table(3), fitted(1).table(3), atol=1e-6)


def test_models_fitted_together_equal_those_fitted_apart():
    own, other = (sentence_grams(sentences(seed), 3) for seed in (2, 3))
    counts = np.repeat(np.eye(2), [len(own), len(other)], axis=0)
    both = NgramModel.fit(np.vstack([own, other]), counts, len(WORDS))
    np.testing.assert_allclose(both.one_of_several(1).table(3), fitted(3).table(3))


@pytest.mark.parametrize("order", [1, 2, 3])
def test_arpa_text_gives_the_model_back(order):
    model, words = parse_arpa(format_arpa(fitted(4, order), WORDS), "text")
    assert words == WORDS
    np.testing.assert_allclose(model.table(order), fitted(4, order).table(order), atol=1e-5)


def test_pocketsphinx_reads_our_arpa_files(tmp_path):
    sphinx = pytest.importorskip("pocketsphinx")
    (tmp_path / "model.arpa").write_text(format_arpa(fitted(5), WORDS), encoding="utf-8")
    logs = sphinx.LogMath()
    theirs, ours = sphinx.NGramModel(sphinx.Config(), logs, str(tmp_path / "model.arpa")), fitted(5).table(3)
    for first, second, last in product(range(5), range(1, 5), range(5)):
        found = theirs.prob([WORDS[last] or "</s>", WORDS[second], WORDS[first] or "<s>"])
        assert logs.log_to_ln(found) == pytest.approx(ours[first, second, last], abs=2e-3)


def test_backing_off_worked_by_hand():
    model, words = parse_arpa(ARPA.replace("\n", "\r\n"), "text")
    assert words == ("", "a", "b")
    expected = [[-1.5, -0.1, -1.1], [-1.25, -0.55, -0.2], [-0.4, -0.3, -0.6]]
    np.testing.assert_allclose(model.table(2) / np.log(10), expected)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\\data\\", "", "not an ARPA"),
        ("\\end\\", "", "cut short"),
        ("-0.2 a b\n", "", "numbers of n-grams"),
        ("-0.2 a b", "-0,2 a b", "line 14"),
        ("-0.2 a b", "nan a b", "line 14"),
        ("-0.2 a b", "-0.2 a c", "'c', which is not among"),
    ],
)
def test_a_damaged_arpa_file_is_refused_with_its_cause(old, new, cause):
    with pytest.raises(IsoglossError, match=cause):
        parse_arpa(ARPA.replace(old, new), "text")


def test_dropping_redundant_ngrams_changes_no_probability():
    grams = sentence_grams(sentences(6), 3)
    model = NgramModel.fit(grams, (grams[:, -1] != 2).astype(float), len(WORDS))
    smaller = model.without_redundant()
    assert len(smaller.probabilities[-1].keys) < len(model.probabilities[-1].keys)
    np.testing.assert_allclose(smaller.table(3), model.table(3))
