"""Table 2 of Lu and Zhu (2019) on US against Mandarin accents: split as the paper does, and by speaker.

The paper splits pieces at random, so it tests on speakers that it trained on. That split exists here and nowhere else.
Each fold's model is tested both ways: on a random tenth of its own speakers' pieces, and on the fold's speakers.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score, f1_score

from benchmarks.harness import data_path, print_table
from isogloss import Corpus
from isogloss.engines.pieces import jitter
from isogloss.engines.splits import assign_folds
from isogloss.features.augment import noise
from isogloss.features.excerpt import Excerpt, View
from isogloss.features.survey import survey
from isogloss.systems.protocol import LabelledExcerpts
from isogloss.systems.spec import read_specs

FOLDS, PIECES = 3, 20
PAPER = f"pieces={PIECES},length=300,silence=0.04,centre=false,deltas=0,mask=false,augment=none"
MODELS = {
    "SVM": f"mfcc-svm:{PAPER},summary=flat,C=1,gamma=1",
    "MLP": f"mfcc-mlp:{PAPER},summary=flat,dropout=0,epochs=8",
    "Gradient boosting": f"mfcc-boost:{PAPER},summary=flat,trees=100,share=0.01",
    "CNN": f"mfcc-cnn:{PAPER},dropout=0.2,epochs=10",
}


def read_data():
    corpus = Corpus.read(data_path("corpora", "saa", "us-mandarin.csv"))
    labels, classes = pd.factorize(corpus.column("accent"), sort=True)
    excerpts = list(map(Excerpt, corpus.segments, survey(corpus.segments)))
    return LabelledExcerpts(excerpts, labels, pd.factorize(corpus.column("speaker"))[0], list(classes))


def figure(truth, scores):
    answers = scores.argmax(axis=1)
    return f"{balanced_accuracy_score(truth, answers):.2f} ({f1_score(truth, answers, average='macro'):.2f})"


def measure(recipe, data):
    system = recipe.make()
    clean = system.cut(data.excerpts)
    noisy = system.cut([replace(excerpt, view=View((noise,))) for excerpt in data.excerpts])
    truth, random = data.labels[clean.owners], np.random.default_rng(0)

    fold_of = assign_folds(data.labels, data.units, FOLDS, 0)[clean.owners]
    found = defaultdict(list)
    for fold in range(FOLDS):
        strangers, others = np.flatnonzero(fold_of == fold), random.permutation(np.flatnonzero(fold_of != fold))
        tenth, training = np.split(others, [len(others) // 10])
        system.fit_pieces(clean.take(training), data)
        copied = training[: len(tenth)]
        found["copies"].append((truth[copied], system.score_batch(jitter(clean[copied], random))))
        for split, tested in (("random", tenth), ("speaker", strangers)):
            for sound, pieces in (("clean", clean), ("noisy", noisy)):
                found[split, sound].append((truth[tested], system.score_pieces(pieces.take(tested))))
        labels, scores = found["speaker", "clean"][-1]
        found["recordings"].append((labels[::PIECES], scores.reshape(-1, PIECES, scores.shape[1]).mean(axis=1)))
    return [figure(*map(np.concatenate, zip(*parts, strict=True))) for parts in found.values()]


def rows(data):
    for name, spec in MODELS.items():
        for augmented in ("no", "yes"):
            ((recipe,),) = read_specs([f"{spec},jitter={augmented}"], "accent").values()
            yield name, augmented, *measure(recipe, data)


if __name__ == "__main__":
    splits = ("copies of training pieces", "random pieces", "the same, noisy", "by speaker", "the same, noisy")
    print_table(("model", "augmented", *splits, "by speaker, whole recordings"), rows(read_data()))
