"""Which of many items, such as words, separate the classes: contrasts between speakers, allowing for their number."""

import numpy as np
import pandas as pd

FEWEST_SPEAKERS = 3

_RISK = 0.05


def speaker_means(values: np.ndarray, items: np.ndarray, labels: np.ndarray, units: np.ndarray) -> pd.DataFrame:
    """Each unit's mean of `values` (tokens × columns) by item and label, for the items that can be compared.

    An item needs `FEWEST_SPEAKERS` in every class. A class that has fewer in all is left out.
    """
    keys = [pd.Series(key, name=name) for name, key in (("item", items), ("label", labels), ("unit", units))]
    speakers = keys[2].groupby(keys[1]).nunique()
    classes = speakers.index[speakers >= FEWEST_SPEAKERS]
    means = pd.DataFrame(values).groupby(keys).mean()
    means = means[means.index.isin(classes, level="label")]
    enough = (means.groupby(["item", "label"]).size() >= FEWEST_SPEAKERS).groupby("item").sum()
    return means[means.index.isin(enough.index[(enough == len(classes)) & (enough > 1)], level="item")]


def contrast(means: pd.DataFrame, target: int | None = None, *, families: int = 1) -> pd.DataFrame:
    """Each item's `separation`, from `speaker_means` of the evidence for each class, best first.

    That is how much more evidence for the `target` class its own speakers give than the other classes' speakers do;
    with no target, the mean of that over the classes. `low`, `high` and `p` are Welch's, with Bonferroni's correction
    for the number of items times `families`. Items are ranked by the separation that is assured, and then by `p`.
    """
    from scipy.stats import t as student

    labels = means.index.get_level_values("label").to_numpy()
    classes = np.unique(labels)
    targets = classes if target is None else np.array([target])
    signs = np.where(labels[:, None] == targets, 1, -1 / (len(classes) - 1))
    terms = pd.Series((means[targets].to_numpy() * signs).mean(axis=1), means.index).groupby(["item", "label"])
    mean, variance, count = (statistic.unstack() for statistic in (terms.mean(), terms.var(), terms.size()))
    squared_errors = variance / count + 1e-24
    separation, error = mean.sum(axis=1), np.sqrt(squared_errors.sum(axis=1))
    freedom = error**4 / (squared_errors**2 / (count - 1)).sum(axis=1)
    comparisons = len(mean) * families
    reach = student.isf(_RISK / 2 / comparisons, freedom) * error
    table = pd.DataFrame(
        {
            "separation": separation,
            "low": separation - reach,
            "high": separation + reach,
            "p": np.minimum(2 * comparisons * student.sf(np.abs(separation) / error, freedom), 1),
            "speakers": count.sum(axis=1),
        }
    )
    return table.iloc[np.lexsort((student.logsf(separation / error, freedom), -np.maximum(table["low"], 0)))]
