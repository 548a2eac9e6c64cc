"""Dialects within languages, as in NIST's 2005 task. Each is a class, named `language/dialect`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from isogloss.engines.softmax import log_sum_exp
from isogloss.study.exhibit import Exhibit
from isogloss.study.metrics import FIGURES
from isogloss.study.policy import Policy
from isogloss.study.request import DIALECT_SEPARATOR
from isogloss.study.results import Results
from isogloss.study.trials import UNSEEN, Trials


def with_dialects(results: Results) -> Results:
    """Add figures for telling the languages apart, and for telling each one's dialects apart given the language."""
    trials = results.overall
    names, language_of = np.unique(
        [name.partition(DIALECT_SEPARATOR)[0] for name in trials.classes], return_inverse=True
    )
    members = [np.flatnonzero(language_of == language) for language in range(len(names))]
    pooled = np.stack([log_sum_exp(trials.log_likelihoods[:, own]) - np.log(len(own)) for own in members], axis=1)
    languages = np.where(trials.known, language_of[trials.labels], UNSEEN)
    within = {}
    for name, own in zip(names.tolist(), members, strict=True):
        if len(own) > 1:
            labels = np.where(np.isin(trials.labels, own), np.searchsorted(own, trials.labels), UNSEEN)
            within[name] = _relabelled(
                trials, [trials.classes[index] for index in own.tolist()], labels, trials.log_likelihoods[:, own]
            )
    between = _relabelled(trials, names.tolist(), languages, pooled)
    tasks = {"languages": between} | {f"dialects of {name}": summary for name, summary in within.items()}
    table = pd.DataFrame(
        [{"task": task} | {name: summary[name] for name in FIGURES} for task, summary in tasks.items()]
    )
    caption = "A language's likelihood is the mean of its dialects'. Dialects are told apart with the language given."
    return replace(
        results,
        exhibits=[Exhibit("dialects", "table", "Languages and dialects", caption, table), *results.exhibits],
        extras={**results.extras, "dialects": {"languages": between, "within": within}},
    )


def _relabelled(trials: Trials, classes: list[str], labels: np.ndarray, log_likelihoods: np.ndarray) -> dict[str, Any]:
    decisions = Policy().decide(classes, log_likelihoods, trials.decisions.unknown)
    summary = replace(
        trials, classes=classes, labels=labels, log_likelihoods=log_likelihoods, decisions=decisions
    ).summary()
    return {name: value for name, value in summary.items() if name != "open_set"}
