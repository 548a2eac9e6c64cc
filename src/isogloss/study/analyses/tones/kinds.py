"""Why tokens miss their lexical tone: another tone was said, none was, or the recording does not show."""

import numpy as np
import pandas as pd

from isogloss.engines.softmax import softmax
from isogloss.features.contour import TOO_SHORT, UNVOICED
from isogloss.features.contour_set import ContourSet
from isogloss.features.contour_vectors import height_vectors, movement, shape_vectors
from isogloss.study.analyses.tones.rates import AGREES, BAD_AUDIO, MISPRONOUNCED, NEUTRAL, rate_exhibits
from isogloss.study.analyses.tones.tokens import HeardTokens
from isogloss.study.exhibit import Exhibit

_LEAST_CLARITY = 0.55
_MOST_UNVOICED = 0.6
_CONFIDENT = 2 / 3
_NEIGHBOURS = 12
_STRAY = 2.5
_LEAST_SUPPORT = 1 / 3
_LEAST_MOVEMENT = 0.45
_TREMOR = 0.2  # Semitones of movement that every voice has.

_CAPTION = (
    "Model-labelled, so listen before you cite one. Mispronounced: confidently another tone, with a contour like that "
    "tone's. Neutral: no tone is likely, or the contour is too flat for the likeliest, or unlike it. Bad audio: no "
    "usable pitch. A token that is neutral or badly recorded is listed even if the model's guess was right."
)


def kind_exhibits(tokens: HeardTokens) -> list[Exhibit]:
    held_out = tokens.held_out
    probability = softmax(held_out.scores).max(axis=1)
    found = pd.DataFrame(
        {
            "kind": sort_tokens(tokens.contours, held_out.labels, tokens.best, probability),
            "heard": np.array(held_out.classes, object)[tokens.best],
            "probability": probability,
        }
    )
    unheard = held_out.skipped[held_out.skipped["reason"].isin([UNVOICED, TOO_SHORT])]
    table = pd.concat(
        [held_out.corpus.table, unheard.reindex(columns=held_out.corpus.table.columns)], ignore_index=True
    )
    found = found.reindex(table.index).fillna({"kind": BAD_AUDIO, "heard": ""})
    shown = table[[name for name in ("path", "start", "end", "speaker", "text") if name in table]]
    times = {name: pd.to_numeric(shown[name], errors="coerce") for name in ("start", "end") if name in shown}
    errors = shown.assign(**times, label=table[held_out.label_column]).join(found)[found["kind"] != AGREES]
    errors = errors.sort_values(["kind", "probability"], ascending=[True, False], key=_kind_order, ignore_index=True)
    return [
        *rate_exhibits(table, found["kind"], held_out.label_column),
        Exhibit("tone-errors", "table", "Tokens that do not show their tone", _CAPTION, errors),
    ]


def sort_tokens(contours: ContourSet, labels: np.ndarray, best: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Each token's kind, from its label, and the model's held-out answer with its probability."""
    unusable = (contours.clarity < _LEAST_CLARITY) | (contours.unvoiced.mean(axis=1) > _MOST_UNVOICED)
    unclear = (probability < _CONFIDENT) | _is_flattened(contours, best) | ~_resembles(contours, labels, best)
    return np.select([unusable, unclear, best != labels], [BAD_AUDIO, NEUTRAL, MISPRONOUNCED], AGREES)


def _is_flattened(contours: ContourSet, best: np.ndarray) -> np.ndarray:
    """Whether pitch moves far less than it does when this speaker says the tone that was heard."""
    size = pd.Series(movement(contours) + _TREMOR)
    return np.asarray(size < _LEAST_MOVEMENT * size.groupby([contours.speaker, best]).transform("median"))


def _resembles(contours: ContourSet, labels: np.ndarray, best: np.ndarray) -> np.ndarray:
    """Whether other contours lie as near as is usual for the tone that was heard, and often bear its label.

    A classifier must choose, and may be sure of a contour that is only less unlike one tone than the others.
    """
    from sklearn.neighbors import NearestNeighbors

    vectors = np.hstack([shape_vectors(contours), height_vectors(contours)])
    count = int(np.clip(np.unique(labels, return_counts=True)[1].min() // 3, 1, _NEIGHBOURS))
    distances, neighbours = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(vectors).kneighbors()
    distance = pd.Series(distances.mean(axis=1))
    usual = distance.groupby(best).transform("median")
    support = (labels[neighbours] == best[:, None]).mean(axis=1)
    return np.asarray((distance <= _STRAY * usual) & (support >= _LEAST_SUPPORT))


def _kind_order(column: pd.Series) -> pd.Series:
    return column.map([MISPRONOUNCED, NEUTRAL, BAD_AUDIO].index) if column.name == "kind" else column
