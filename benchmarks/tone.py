"""Accuracy on the tone corpora. Name parts to run only those: `python -m benchmarks.tone preset variants lstm`."""

import sys

import numpy as np

from benchmarks.harness import data_path, print_table
from isogloss import Corpus, using
from isogloss.study.request import Request
from isogloss.study.validation import Validation

GROUPS = {"cantonese": ("text",), "japanese": ("text",), "mandarin": (), "swedish-words": ("text",)}
PARTS = {
    "preset": ["contour-svm"],
    "variants": [
        "contour-svm:adapt=false",
        "contour-svm:cues=false",
        "contour-svm:scale=token,points=30,cues=false",
    ],
    "lstm": ["contour-lstm"],
}


def validate(name, spec):
    corpus = Corpus.read(data_path("corpora", name, "manifest.csv"))
    return Validation.run(corpus, Request(label="tone", systems=(spec,), groups=GROUPS[name]))


def accuracy_alone(validation):
    """The same folds' systems, given each held-out token without its speaker."""
    best = np.zeros(len(validation.data), int)
    for fold in validation.folds:
        (system,) = fold.systems.values()
        alone = system.contours(fold.test.excerpts).alone()
        best[fold.rows] = system.scorer(alone)(alone).argmax(axis=1)
    labels = validation.data.labels
    return np.mean([np.mean(best[labels == label] == label) for label in np.unique(labels)])


def rows(spec):
    studies = [validate(name, spec) for name in GROUPS]
    yield [f"`{spec}`", *(f"{study.overall[0].figures['balanced_accuracy']:.1%}" for study in studies)]
    if ":" not in spec:
        yield ["the same, each token alone", *(f"{accuracy_alone(study):.1%}" for study in studies)]
    if [spec] == PARTS["preset"]:
        yield ["tokens without a contour", *(len(study.tested.corpus.skipped) for study in studies)]


def main(parts):
    with using(1):
        print_table(["system", *GROUPS], (row for part in parts for spec in PARTS[part] for row in rows(spec)))


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
