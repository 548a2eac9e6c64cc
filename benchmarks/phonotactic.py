"""The phonotactic systems and `brno` on 14 languages and 9 accents: 5 folds by speaker.

Name the tables to print: languages, accents, curve, adaptation, speed, embedding. The default is all of them.
"""

import sys
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.harness import cpu_time, data_path, print_table
from isogloss import Corpus, using
from isogloss.api.load import Classifier
from isogloss.corpus.decoding import duration_of
from isogloss.study.crossvalidation import Tests
from isogloss.study.request import Request
from isogloss.study.scoring import RawScores
from isogloss.study.validation import Validation

CORPORA = {"language": "commonvoice/targets.csv", "accent": "saa/manifest.csv"}
CROPS = {"language": (10, 1), "accent": (30, 10, 3)}
STRING, LATTICE = "prlm:counts=string,anti=false", "prlm:anti=false"
BRNO = ("gmm-mmi", "pprlm")
STEPS = [(STRING,), (LATTICE,), ("prlm",), ("pprlm",), ("gmm-ml",), ("gmm-mmi",), BRNO, ("phone-svm",), ("phone-tree",)]
ADAPTED = "prlm:recogniser=ru,adapt=true"
COSTLY = ("embedding", ADAPTED)  # These are scored at the longest crop only.
SINGLES = [("prlm:recogniser=en",), ("prlm:recogniser=ru",), ("prlm",)]


@cache
def corpus(label, share=1):
    """A share of each class's speakers."""
    whole = Corpus.read(data_path("corpora", CORPORA[label]))
    order = whole.table.groupby("speaker").ngroup().map(np.random.default_rng(0).permutation(len(whole)).__getitem__)
    return whole.take((order.groupby(whole.table[label]).rank(method="dense", pct=True) <= share).to_numpy())


@cache
def validate(label, spec, crops, share=1):
    return Validation.run(corpus(label, share), Request(label, [spec], crops=crops, permutations=0))


@cache
def trials(label, specs, crops, share=1):
    """The systems' fusion at each crop, as `evaluate` gives it, though each system is fitted only once."""
    runs = [validate(label, spec, crops if spec in COSTLY else CROPS[label], share) for spec in specs]
    tests = Tests(runs[0].tests.rows[: len(crops)], runs[0].tests.excerpts[: len(crops)])
    count = len(tests.row_of)
    scores = np.concatenate([run.raw.scores[:count] for run in runs], axis=1)
    return replace(runs[0], tests=tests, raw=RawScores(scores, runs[0].raw.durations[:count], None)).overall


def name(specs):
    return "`brno`" if specs == BRNO else " + ".join(f"`{spec}`" for spec in specs)


def percent(result, figure="eer"):
    return f"{result.figures[figure]:.1%}"


def print_changes(label, pairs, crops):
    """Both systems are scored on the same draws of speakers, so the interval is a paired one."""

    def row(new, old):
        after, before = (trials(label, specs, crops)[0] for specs in (new, old))
        low, high = np.percentile(after.resampled["eer"] / before.resampled["eer"] - 1, [2.5, 97.5])
        change = after.figures["eer"] / before.figures["eer"] - 1
        return name(new), name(old), percent(after), percent(before), f"{change:+.0%} ({low:+.0%} to {high:+.0%})"

    print_table(["system", "beside", "EER", "its EER", "change (95% interval)"], (row(*pair) for pair in pairs))


def by_duration(label):
    def row(specs):
        results = trials(label, specs, CROPS[label])
        return name(specs), *map(percent, results), percent(results[0], "balanced_accuracy")

    print_table(["system", *(f"EER, {crop} s" for crop in CROPS[label]), "balanced accuracy"], map(row, STEPS))


def best(label, choices):
    return min(choices, key=lambda specs: trials(label, specs, CROPS[label])[0].figures["eer"])


def languages():
    by_duration("language")
    pairs = [
        ((LATTICE,), (STRING,)),
        (("prlm",), (LATTICE,)),
        (("pprlm",), best("language", SINGLES)),
        (BRNO, best("language", [(part,) for part in BRNO])),
        (("gmm-mmi", "phone-svm"), BRNO),
    ]
    print_changes("language", pairs, CROPS["language"])


def accents():
    by_duration("accent")
    pairs = [((LATTICE,), (STRING,)), (("prlm",), (LATTICE,)), (BRNO, best("accent", [(part,) for part in BRNO]))]
    print_changes("accent", pairs, CROPS["accent"])


def curve():
    specs = [STRING, LATTICE, "prlm"]

    def row(label, share):
        results = [trials(label, (spec,), CROPS[label], share)[0] for spec in specs]
        minutes = 0.8 * results[0].durations.sum() / 60 / len(results[0].classes)
        return f"{label}s", f"{minutes:.1f}", *map(percent, results)

    rows = (row(label, share) for label in reversed(CORPORA) for share in (0.25, 0.5, 1))
    print_table(["corpus", "minutes a class", *(f"`{spec}`" for spec in specs)], rows)


def adaptation():
    print_changes("language", [((ADAPTED,), ("prlm:recogniser=ru",))], CROPS["language"][:1])


def embedding():
    pairs = [(("embedding", spec), ("embedding",)) for spec in ("pprlm", "phone-svm")]
    print_changes("language", pairs, CROPS["language"][:1])


def speed():
    """From files to answers, with no cache. The model is trained on a tenth of the speakers."""
    segments = corpus("language").segments[::14]
    files, seconds = [segment.path for segment in segments], sum(map(duration_of, segments))

    model = Classifier(Validation.run(corpus("language", 0.1), Request("language", ["brno"], folds=2)).model())
    model.identify(files[:2])
    print_table(["system", "× real time"], [("`brno`", f"{seconds / cpu_time(model.identify, files)[0]:.0f}")])


if __name__ == "__main__":
    with using(1):
        for table in (languages, accents, curve, adaptation, speed, embedding):
            if table.__name__ in (sys.argv[1:] or [table.__name__]):
                table()
