"""The points of DET and calibration curves."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from isogloss.study.metrics import detection_scores, error_rates
from isogloss.study.trials import Trials

_PROBIT_STEP = 0.02
_MOST_BINS, _ROWS_A_BIN = 10, 20
_Z = 1.96


def det_curve(trials: Trials) -> pd.DataFrame:
    """`false_alarms` and `misses` as one threshold on every class's detection score rises (Martin et al. 1997).

    Classes weigh equally, as targets and as non-targets. Corners that a plot could not tell apart are dropped.
    """
    present, labels = np.unique(trials.labels[trials.known], return_inverse=True)
    scores = detection_scores(trials.log_likelihoods[trials.known][:, present])
    is_target = labels[:, None] == np.arange(len(present))
    weights = np.repeat(1 / np.bincount(labels)[labels], len(present))
    misses, false_alarms = error_rates(scores.ravel(), is_target.ravel(), weights[:, None])
    curve = pd.DataFrame({"false_alarms": false_alarms[:, 0], "misses": misses[:, 0]}).clip(0, 1)
    return curve[~(ndtri(curve) / _PROBIT_STEP).round().duplicated()].reset_index(drop=True)


def calibration_curve(trials: Trials) -> pd.DataFrame:
    """Mean stated `probability` and the share `right`, in bins of as many `rows` each, with Wilson's interval."""
    rows = pd.DataFrame({"probability": trials.decisions.probability, "right": trials.right})[trials.known]
    count = int(np.clip(len(rows) // _ROWS_A_BIN, 2, _MOST_BINS))
    bins = np.searchsorted(rows["probability"].quantile(np.arange(1, count) / count), rows["probability"])
    curve = rows.groupby(bins).agg(probability=("probability", "mean"), right=("right", "mean"), rows=("right", "size"))
    share, pull = curve["right"], _Z**2 / curve["rows"]
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return curve.assign(low=(share + pull / 2 - reach) / (1 + pull), high=(share + pull / 2 + reach) / (1 + pull))
