"""Whether a figure comes from pitch: accuracy within stress patterns, on new words, and without pitch at all."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from isogloss.engines.kernel_machine import KernelMachine
from isogloss.features.contour_vectors import pitchless_vectors, tempo_vectors
from isogloss.study.analyses.tones.tokens import HeardTokens
from isogloss.study.exhibit import Exhibit
from isogloss.study.metrics import balanced_accuracy

_CAPTION = (
    "Balanced accuracy over the tones that occur in each set of tokens; chance is one over their number. In a "
    "cross-validation, a baseline has the same folds, and knows duration, intensity, where the voice breaks and any "
    "columns of syllables and stress, but no pitch. Only the distance between the two is owed to pitch."
)


def controls(tokens: HeardTokens) -> Exhibit:
    labels, patterns = tokens.held_out.labels, _stress_patterns(tokens)
    answers = {"balanced_accuracy": tokens.best}
    if tokens.is_cross_validated:
        answers["without_pitch"] = _answers_without_pitch(tokens, patterns)
    records = [
        {
            "tokens": name,
            "count": rows.sum(),
            "tones": len(np.unique(labels[rows])),
            "commonest_tone_share": np.bincount(labels[rows]).max() / rows.sum() if rows.any() else np.nan,
        }
        | {column: balanced_accuracy(labels[rows], best[rows]) for column, best in answers.items() if rows.any()}
        for name, rows in _subsets(tokens, patterns)
    ]
    return Exhibit("tone-controls", "table", "Is it the pitch?", _CAPTION, pd.DataFrame(records))


def _stress_patterns(tokens: HeardTokens) -> pd.Series:
    """Such as `syllables 2, stress 1`; empty if the corpus does not say."""
    corpus, label = tokens.held_out.corpus, tokens.held_out.label_column
    names = [name for name in ("syllables", "stress") if corpus.has(name) and corpus.column_name(name) != label]
    parts = pd.DataFrame(
        {name: f"{name} " + corpus.column(name).replace("", "unknown") for name in names}, corpus.table.index
    )
    return pd.Series([", ".join(row) for row in parts.to_numpy()])


def _subsets(tokens: HeardTokens, patterns: pd.Series) -> Iterator[tuple[str, np.ndarray]]:
    corpus = tokens.held_out.corpus
    yield "all", np.ones(len(corpus), bool)
    if corpus.has("text") and tokens.is_cross_validated:
        words = corpus.column("text").str.casefold()
        folds_with_word = pd.Series(tokens.fold_of).groupby(words).transform("nunique")
        yield "words unseen in training", ((folds_with_word == 1) & (words != "")).to_numpy()
    for pattern in sorted(set(patterns) - {""}):
        yield pattern, (patterns == pattern).to_numpy()


def _answers_without_pitch(tokens: HeardTokens, patterns: pd.Series) -> np.ndarray:
    contours, held_out = tokens.contours, tokens.held_out
    vectors = np.hstack([pitchless_vectors(contours), tempo_vectors(contours), pd.get_dummies(patterns)])
    _, scores = KernelMachine.fit(vectors, held_out.labels, tokens.fold_of, cost=1.0, gamma=0.5, seed=held_out.seed)
    return np.asarray(scores.argmax(axis=1))
