"""Results made from random scores, of any shape, for testing what is done with results."""

from pathlib import Path

import numpy as np
import pandas as pd

from isogloss.corpus.corpus import Corpus
from isogloss.corpus.segment import Segment
from isogloss.study.policy import Policy
from isogloss.study.results import Condition, Results
from isogloss.study.statistics import with_model_statistics
from isogloss.study.trials import Trials


def trials_of(labels, units, log_likelihoods, classes=None):
    scores = np.asarray(log_likelihoods, float)
    classes = classes or [f"c{index}" for index in range(scores.shape[1])]
    decisions = Policy().decide(classes, scores, np.zeros(len(scores), bool))
    return Trials(classes, np.asarray(labels), np.asarray(units), np.linspace(1, 9, len(scores)), scores, decisions)


def results_of(conditions, folder=Path(), columns=None, **fields):
    """A study of one recording, `talk #1.wav`, whose rows are its tenths of a second."""
    trials = next(iter(conditions.values())).overall
    labels = np.array([*trials.classes, "unseen"], object)[trials.labels]
    starts = np.arange(len(labels)) / 10
    table = pd.DataFrame({"path": "talk #1.wav", "start": starts, "speaker": trials.units, "accent": labels})
    segments = [Segment(folder / "talk #1.wav", "talk #1.wav", start, start + 0.1) for start in starts.tolist()]
    corpus = Corpus(table.assign(**columns or {}).astype(str), segments, name="manifest.csv")
    methods = dict.fromkeys(next(iter(conditions.values())).systems, "a guess (Holm 1979)")
    fields = {"folds": None, "grouped_by": ["speaker"], "settings": {}, "methods": methods} | fields
    return with_model_statistics(Results(corpus, "accent", labels, conditions, **fields), Policy())


def random_study(classes, speakers, rows, *, systems=("one",), crops=(None,), strength=2.0, **fields):
    """Speakers take the classes in turn. Each further system and crop is weaker."""
    random = np.random.default_rng(0)
    speaker = np.arange(rows) % speakers
    labels, units = speaker % len(classes), np.array([f"s{number}" for number in speaker], object)
    conditions = {}
    for shorter, crop in enumerate(crops):
        gaps = strength / (1 + 0.4 * (shorter + np.arange(len(systems))))
        scores = [gap * (gap * np.eye(len(classes))[labels] + random.normal(size=(rows, len(classes)))) for gap in gaps]
        alone = {name: trials_of(labels, units, own, classes) for name, own in zip(systems, scores, strict=True)}
        overall = trials_of(labels, units, sum(scores), classes) if len(systems) > 1 else alone[systems[0]]
        conditions[crop] = Condition(overall, alone)
    return results_of(conditions, **fields)
