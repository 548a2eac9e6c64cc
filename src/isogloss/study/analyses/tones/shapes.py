"""What the tones look like, and which part of a contour a system relies on."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd

from isogloss.features.contour_set import SAMPLES
from isogloss.features.contour_steps import occlude
from isogloss.study.analyses.tones.tokens import HeardTokens
from isogloss.study.exhibit import Exhibit
from isogloss.study.heldout import Fold
from isogloss.study.metrics import balanced_accuracy
from isogloss.systems.contours import HearsContours

_STEP = 10
_MOST_TOKENS_A_FOLD = 1500
_OCCLUSIONS = {
    (side, count): slice(0, count) if side == "from the left" else slice(SAMPLES - count, SAMPLES)
    for side in ("from the left", "from the right")
    for count in range(0, SAMPLES + 1, _STEP)
}


def mean_contours(tokens: HeardTokens) -> Exhibit:
    held_out, relative, curves = tokens.held_out, tokens.contours.relative, []
    for panel, chosen in (("right", tokens.right), ("wrong", ~tokens.right)):
        for label in np.unique(held_out.labels[chosen]):
            pitch = relative[chosen & (held_out.labels == label)]
            mean, deviation = pitch.mean(axis=0), pitch.std(axis=0)
            band = {"y": mean, "low": mean - deviation, "high": mean + deviation, "tokens": len(pitch)}
            curves.append(
                pd.DataFrame({"panel": panel, "series": held_out.classes[label], "x": np.arange(SAMPLES) + 1} | band)
            )
    return Exhibit(
        "mean-contours",
        "lines",
        "Mean contours of right and wrong tokens",
        "Tokens are grouped by their label. Bands are one standard deviation. Zero is the middle of the speaker's "
        "range, or the token's own mean where the speaker has too few tokens to show a range.",
        pd.concat(curves, ignore_index=True),
        x_label="Sample",
        y_label="Semitones",
    )


def occlusion(tokens: HeardTokens, specs: Sequence[str]) -> Exhibit:
    records = []
    for spec in specs:
        labels, answers = zip(*(_occluded_answers(fold, spec) for fold in tokens.held_out.folds), strict=True)
        for (side, count), best in zip(_OCCLUSIONS, np.hstack(answers), strict=True):
            records.append((spec, side, count, balanced_accuracy(np.concatenate(labels), best)))
    return Exhibit(
        "occlusion",
        "lines",
        "Accuracy as the contour is hidden",
        f"{_STEP} samples at a time are replaced by the mean across tokens for that time slot, and the system is not "
        "trained or adapted again. The line that falls first starts at the end that matters more. "
        "Durations are never hidden.",
        pd.DataFrame(records, columns=["panel", "series", "x", "y"]),
        x_label=f"Samples replaced, of {SAMPLES}",
        y_label="Balanced accuracy",
    )


def _occluded_answers(fold: Fold, spec: str) -> tuple[np.ndarray, np.ndarray]:
    """Labels, and occlusions × tokens of answers. A large fold gives its first speakers, each with all their tokens."""
    system = cast(HearsContours, fold.systems[spec])
    chosen = np.argsort(fold.test.units, kind="stable")[:_MOST_TOKENS_A_FOLD]
    contours = system.contours([fold.test.excerpts[index] for index in chosen])
    score = system.scorer(contours)
    answers = [score(occlude(contours, samples)).argmax(axis=1) for samples in _OCCLUSIONS.values()]
    return fold.test.labels[chosen], np.array(answers)
