"""The acoustic systems on 14 languages and 9 accents, split by speaker, with whole recordings.

Name the tables to print: systems, steps, criteria, curve, channel. The default is all of them. The first has 5 folds;
the others compare many systems and have 2.
"""

import sys
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.harness import cpu_time, data_path, print_table
from isogloss import Corpus, using
from isogloss.features.augment import telephone
from isogloss.features.excerpt import View
from isogloss.features.store import extract
from isogloss.study.metrics import classification_figures
from isogloss.study.request import Request
from isogloss.study.scoring import find_excerpts, score_rows
from isogloss.study.validation import Validation
from isogloss.systems.background import fit_background
from isogloss.systems.spec import read_specs

CORPORA = {
    "languages": ("commonvoice/targets.csv", "language", None),
    "accents": ("saa/manifest.csv", "accent", None),
    "other languages": ("commonvoice/others.csv", "language", ["language=ar,cs,id,ja,ru"]),
}
BOTH = ("languages", "accents")
SYSTEMS = ("gmm-ml", "gmm-mmi", "supervector", "ivector")
STEPS = (
    "vtln=false",
    "rasta=false",
    "sdc=none",
    "c0=false",
    "normalise=none",
    "normalise=warp",
    "band=telephone",
    "band=wide",
    "training=split",
    "hlda=40",
)
CRITERIA = ("criterion=mmi", "criterion=mce", "criterion=mwe", "equalise=false")
CHANNELS = ("band=narrow", "band=wide", "band=telephone", "augment=telephone", "augment=noise+speed")


@cache
def corpus(task):
    manifest, _, where = CORPORA[task]
    return Corpus.read(data_path("corpora", manifest), where=where)


def prepare(task, specs, views=()):
    """Decode each recording once for all the systems' features, as recorded and under each view."""
    systems = [recipe.make() for (recipe,) in read_specs(specs, "").values()]
    rows = [row for row in find_excerpts(systems, corpus(task).segments) if not isinstance(row, Exception)]
    extract(
        (system.features(), replace(row, view=view))
        for system in systems
        for view in {View(), *views, *system.training_views()}
        for row in rows
    )


def validate(task, spec, rows=None, folds=2):
    return Validation.run(rows or corpus(task), Request(CORPORA[task][1], [spec], folds=folds, permutations=0))


def brief(trials):
    return f"{trials.figures['balanced_accuracy']:.1%} / {trials.figures['eer']:.1%}"


def systems():
    def row(spec):
        yield f"`{spec}`"
        for task in BOTH:
            prepare(task, [spec])
            fit_background.cache_clear()
            seconds, validation = cpu_time(validate, task, spec, folds=5)
            trials = validation.overall[0]
            low, high = trials.intervals["balanced_accuracy"]
            yield f"{trials.figures['balanced_accuracy']:.1%} ({low:.0%} to {high:.0%})"
            yield from (f"{trials.figures['eer']:.1%}", f"{seconds:.0f}")

    print_table(["system", "languages", "EER", "CPU s", "accents", "EER", "CPU s"], map(row, SYSTEMS))


def variations(base, options, tasks):
    specs = [f"{base},{option}".rstrip(",") for option in options]
    for task in tasks:
        prepare(task, specs)
    rows = ([f"`{spec}`", *(brief(validate(task, spec).overall[0]) for task in tasks)] for spec in specs)
    print_table(["system", *(f"{task}: accuracy / EER" for task in tasks)], rows)


def steps():
    variations("gmm-ml:components=64", ["", *STEPS], BOTH)


def criteria():
    variations("gmm-mmi:components=16", CRITERIA, ["accents"])


def curve():
    """A share of each language's speakers, with the folds drawn among them."""
    table = corpus("languages").table
    order = table.groupby("speaker").ngroup().map(np.random.default_rng(0).permutation(len(table)).__getitem__)
    rank = order.groupby(table["language"]).rank(method="dense", pct=True)

    def row(share):
        rows = corpus("languages").take((rank <= share).to_numpy())
        results = [validate("languages", spec, rows).overall[0] for spec in SYSTEMS[:3]]
        minutes = 0.5 * results[0].durations.sum() / 60 / len(results[0].classes)
        return f"{minutes:.1f}", *map(brief, results)

    print_table(["minutes of training speech a language", *(f"`{s}`" for s in SYSTEMS[:3])], map(row, (0.3, 0.7)))


def channel():
    """Each fold's systems, tested on its rows as they are and through a telephone, before calibration."""

    def accuracy(validation, view):
        labels, best = [], []
        for fold in validation.folds:
            heard = [replace(validation.tested.excerpts[row], view=view) for row in fold.rows]
            labels.extend(validation.data.labels[fold.rows])
            best.extend(score_rows(fold.systems.values(), heard).scores[:, 0].argmax(axis=1))
        figures = classification_figures(np.array(labels), np.array(best), np.ones((len(best), 1)))
        return f"{figures['balanced_accuracy'][0]:.1%}"

    def row(spec):
        validation = validate("other languages", spec)
        return f"`{spec}`", accuracy(validation, View()), accuracy(validation, View((telephone,)))

    specs = [f"supervector:components=64,{option}" for option in CHANNELS]
    prepare("other languages", specs, [View((telephone,))])
    print_table(["system", "as recorded", "through a telephone"], map(row, specs))


if __name__ == "__main__":
    tables = {table.__name__: table for table in (systems, steps, criteria, curve, channel)}
    with using(1):
        for name in sys.argv[1:] or tables:
            tables[name]()
