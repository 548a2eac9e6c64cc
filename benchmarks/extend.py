"""Adding each of the five languages of commonvoice/others.csv that Whisper lacks, from 1, 3 and 10 speakers."""

from itertools import product

import numpy as np

import isogloss
from benchmarks.harness import data_path, print_table
from isogloss.study.extending import Extending
from isogloss.study.request import Request
from isogloss.study.sample import Sample
from isogloss.study.scoring import score_rows

LANGUAGES = ("eo", "fy", "ga", "rm", "rw")
DRAWS = 3


def share_right(model, sample):
    _, decisions = model.decide(score_rows(model.systems.values(), sample.excerpts))
    return np.mean(np.array(model.classes)[decisions.best] == sample.labels)


if __name__ == "__main__":
    base = isogloss.load().model

    def heard(name):
        corpus = isogloss.Corpus.read(data_path("corpora/commonvoice", name))
        return Sample.of(corpus, corpus.column("language")).heard_by(base.systems.values(), whole=True, crops=())

    others, targets = heard("others.csv"), heard("targets.csv")
    speakers, before, rows = others.corpus.column("speaker").to_numpy(), share_right(base, targets), []
    for count in (1, 3, 10):
        figures = []
        for language, draw in product(LANGUAGES, range(DRAWS)):
            own = others.labels == language
            chosen = np.isin(speakers, np.random.default_rng(draw).permutation(np.unique(speakers[own]))[:count])
            model = Extending.run(base, others.corpus.take(own & chosen), Request("language")).model()
            figures.append(
                (share_right(model, others.take(own & ~chosen)), 100 * (share_right(model, targets) - before))
            )
        found, change = np.reshape(figures, (len(LANGUAGES), DRAWS, 2)).mean(axis=1).T
        spread = f"{found.mean():.0%} ({found.min():.0%} to {found.max():.0%})"
        rows.append((count, spread, f"{change.mean():+.1f} ({change.min():+.1f} to {change.max():+.1f})"))
    print_table(("speakers", "its other speakers' clips found", "change on `targets.csv`, points"), rows)
