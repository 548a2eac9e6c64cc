"""Systems with no pretrained encoder on US against Mandarin accents: 5 folds by speaker, 18 s of speech.

Give `SPEC`s as arguments to measure others; join those to fuse with spaces, in one argument.
"""

import sys

from benchmarks.harness import cpu_time, data_path, print_table
from isogloss import Corpus, using
from isogloss.study.request import Request
from isogloss.study.validation import Validation

SYSTEMS = (
    "mfcc-svm supervector",
    "mfcc-svm",
    "mfcc-mlp",
    "mfcc-boost",
    "mfcc-tcn",
    "mfcc-cnn",
    "mfcc-lstm",
    "prosody",
    "articulation",
)


def measure(corpus, specs):
    request = Request(label="accent", systems=specs.split(), crops=[18.0], permutations=0)
    seconds, validation = cpu_time(Validation.run, corpus, request)
    trials = validation.overall[0]
    low, high = trials.intervals["balanced_accuracy"]
    accuracy = f"{trials.figures['balanced_accuracy']:.1%} ({low:.0%} to {high:.0%})"
    names = " + ".join(f"`{spec}`" for spec in specs.replace("|", "\\|").split())
    return names, accuracy, f"{trials.figures['eer']:.1%}", f"{seconds:.0f}"


if __name__ == "__main__":
    corpus = Corpus.read(data_path("corpora", "saa", "us-mandarin.csv"))
    with using(1):
        rows = (measure(corpus, specs) for specs in sys.argv[1:] or SYSTEMS)
        print_table(("system", "balanced accuracy (95% interval)", "EER", "CPU seconds"), rows)
