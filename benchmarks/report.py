"""What the report costs: writing its files, and the refits of the permutation test.

python -m benchmarks.report
"""

import tempfile
from pathlib import Path

import isogloss
from benchmarks.harness import cpu_time, data_path, print_table
from isogloss.report.chapters import study_page
from isogloss.study.request import Request
from isogloss.study.statistics.permutation import permute_and_refit
from isogloss.study.validation import Validation
from tests.studies import random_study

STUDIES = {
    "9 classes, 900 rows": (9, 180, 900, ["a"], [None]),
    "the same, 3 systems at 3 crops": (9, 180, 900, ["a", "b", "c"], [30.0, 10.0, 3.0]),
    "100 classes, 20,000 rows": (100, 2000, 20_000, ["a"], [None]),
}
REFITS = 39


def write(results, path):
    study_page(results).write(path, inputs=(), audio=False)


def pages(folder):
    """Random scores. `results.json` has already paid for the intervals, and the first page for the imports."""
    write(random_study(["a", "b"], 4, 4), folder / "report.html")
    for name, (classes, speakers, rows, systems, crops) in STUDIES.items():
        names = [f"class {number}" for number in range(classes)]
        results = random_study(names, speakers, rows, systems=systems, crops=crops, strength=3)
        results.to_json()
        seconds, _ = cpu_time(write, results, folder / "report.html")
        yield name, f"{seconds:.1f}", f"{(folder / 'report.html').stat().st_size / 1e6:.1f}"


def refits():
    accents = isogloss.Corpus.read(data_path("corpora/saa/us-mandarin.csv"))
    accents = accents.take(accents.table.groupby("accent").head(10).index)
    words = isogloss.Corpus.read(data_path("corpora/swedish-words/manifest.csv"))
    for name, corpus, request in (
        ("20 speakers of `saa`", accents, Request("accent", ["prosody"], permutations=REFITS)),
        ("76 Swedish words", words, Request("tone", ["contour-svm"], ["text"], permutations=REFITS)),
    ):
        validation = Validation.run(corpus, request)
        seconds, test = cpu_time(permute_and_refit, validation, validation.tested.units)
        figures = f"{test['balanced_accuracy']:.1%}", f"{sum(test['shuffled']) / REFITS:.1%}", f"{test['p']:.3f}"
        yield name, f"`{request.systems[0]}`", *figures, f"{seconds / REFITS:.2f}"


if __name__ == "__main__":
    with isogloss.using(1), tempfile.TemporaryDirectory() as scratch:
        print_table(["corpus", "system", "true labels", "mean of shuffles", "p", "CPU s a refit"], refits())
        print_table(["study", "CPU s", "page, MB"], pages(Path(scratch)))
