"""One decision for each speaker, from all of that speaker's rows."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from isogloss.study.policy import Policy
from isogloss.study.results import Results


def speakers_of(results: Results) -> np.ndarray:
    """Each row's speaker, or its unit where the study could not go by speakers."""
    if "speaker" not in results.grouped_by:
        return results.overall.units
    names = results.corpus.table["speaker"]
    return np.asarray(names.groupby(names.str.casefold()).transform("first"), object)


def decide_speakers(results: Results, policy: Policy) -> pd.DataFrame:
    """`speaker`, `truth`, `best` and `probability`, for the speakers whose rows are all of one class in question.

    Log-likelihoods are averaged, not summed: one person's rows are not independent evidence.
    """
    trials, speakers = results.overall, speakers_of(results)
    labels = pd.Series(trials.labels).groupby(speakers).agg(["min", "max"])
    labels = labels["min"][(labels["min"] == labels["max"]) & (labels["min"] >= 0)]
    means = pd.DataFrame(trials.log_likelihoods).groupby(speakers).mean().loc[labels.index]
    decisions = policy.decide(trials.classes, means.to_numpy(), np.zeros(len(means), bool))
    classes = np.array(trials.classes, object)
    return pd.DataFrame(
        {
            "speaker": labels.index,
            "truth": classes[labels.to_numpy()],
            "best": classes[decisions.best],
            "probability": decisions.probability,
        }
    )


def summarise_decisions(decisions: pd.DataFrame) -> dict[str, Any] | None:
    """The count right with its exact binomial interval (Clopper and Pearson 1934), and the decisions themselves."""
    if decisions.empty:
        return None
    is_right = decisions["truth"] == decisions["best"]
    right, wrong = int(is_right.sum()), int((~is_right).sum())
    low = float(betaincinv(right, wrong + 1, 0.025)) if right else 0.0
    high = float(betaincinv(right + 1, wrong, 0.975)) if wrong else 1.0
    return {
        "speakers": len(decisions),
        "right": right,
        "accuracy": right / len(decisions),
        "interval": (low, high),
        "balanced_accuracy": float(is_right.groupby(decisions["truth"]).mean().mean()),
        "decisions": decisions.to_dict("records"),
    }
