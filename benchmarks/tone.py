"""Accuracy on the tone corpora. Name parts to run only those: `python -m benchmarks.tone preset variants lstm`."""

import sys

import numpy as np

from benchmarks.harness import data_path, print_table
from isogloss import Corpus, using
from isogloss.study.request import Request
from isogloss.study.validation import Validation

GROUPS = {"cantonese": ("text",), "japanese": ("text",), "mandarin": (), "swedish-words": ("text",)}
PARTS = {
    "preset": [(name, "contour-svm") for name in GROUPS],
    "variants": [
        ("mandarin", "contour-svm:adapt=false"),
        ("japanese", "contour-svm:cues=false"),
        ("cantonese", "contour-svm:scale=token,points=30,cues=false"),
    ],
    "lstm": [("japanese", "contour-lstm")],
}


def accuracy_alone(validation):
    """The same folds' systems, given each held-out token without its speaker."""
    best = np.zeros(len(validation.data), int)
    for fold in validation.folds:
        (system,) = fold.systems.values()
        alone = system.contours(fold.test.excerpts).alone()
        best[fold.rows] = system.scorer(alone)(alone).argmax(axis=1)
    labels = validation.data.labels
    return np.mean([np.mean(best[labels == label] == label) for label in np.unique(labels)])


def measure(name, spec):
    corpus = Corpus.read(data_path("corpora", name, "manifest.csv"))
    study = Validation.run(corpus, Request(label="tone", systems=(spec,), groups=GROUPS[name]))
    accuracies = study.overall[0].figures["balanced_accuracy"], accuracy_alone(study)
    return [f"`{name}`", f"`{spec}`", *(f"{each:.1%}" for each in accuracies), len(study.tested.corpus.skipped)]


def main(parts):
    header = ["corpus", "system", "balanced accuracy", "each token alone", "without a contour"]
    with using(1):
        print_table(header, (measure(*study) for part in parts for study in PARTS[part]))


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
