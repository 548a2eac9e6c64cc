"""For the record: what was found in the corpus, what was left out, and a paragraph on methods."""

from collections.abc import Iterator

import pandas as pd

from isogloss.report.blocks import Block, Listing, Prose, Table
from isogloss.report.catalogue import Catalogue
from isogloss.report.chapters.context import Context
from isogloss.report.exhibits import tabulate
from isogloss.report.formats import joined
from isogloss.report.references import cited_in
from isogloss.runtime.version import __version__
from isogloss.study.audit.findings import counted
from isogloss.study.exhibit import Exhibit


def corpus(context: Context) -> list[Block]:
    results = context.results
    findings = pd.DataFrame(
        [(finding.severity, finding.sentence) for finding in results.findings], columns=["severity", "finding"]
    )
    skipped = results.skipped
    skipped = skipped[[name for name in ("path", "start", "end", "speaker", "reason") if name in skipped]]
    tables = [
        _in_words("findings", "What the checks found", "isogloss check runs the slower checks too.", findings),
        _in_words("skipped", "Rows left out", "No figure counts them.", skipped),
    ]
    return [table for table in tables if table.rows]


def _in_words(name: str, title: str, caption: str, data: pd.DataFrame) -> Table:
    return tabulate(Exhibit(name, "table", title, caption, data), Catalogue())


def methods(context: Context) -> list[Block]:
    paragraph = " ".join(_sentences(context))
    blocks: list[Block] = [
        Prose("Ready to paste: one click selects the paragraph.", "aside"),
        Prose(paragraph, "methods"),
    ]
    references = cited_in(paragraph)
    return blocks + [Listing("References", references, "references")] * bool(references)


def _sentences(context: Context) -> Iterator[str]:
    results, trials, extras = context.results, context.results.overall, context.results.extras
    yield (
        f"We classified {counted(len(results.labels), 'segment')} of speech by {results.label} "
        f"({counted(len(set(results.labels)), 'class')}, {counted(len(set(context.speakers)), context.person)}) "
        f"with isogloss {__version__}, seed {trials.seed}"
        + (f"; {len(results.skipped):,} more were left out." if len(results.skipped) else ".")
    )
    yield from _design(context)
    if crops := [f"{crop:g}" for crop in reversed(list(results.conditions)) if crop]:
        yield f"The first {joined(crops)} s of speech in each segment were scored."
    for name, what in (
        ("among", "The answers were limited to"),
        ("priors", "The priors were"),
        ("costs", "The costs were"),
    ):
        if given := results.settings.get(name):
            values = [f"{key} {given[key]:g}" for key in given] if isinstance(given, dict) else list(given)
            yield f"{what} {joined(values)}."
    if "eer" in trials.figures:
        yield (
            "We report balanced accuracy and, averaged over classes, the equal error rate on the ROC convex hull, the "
            "detection cost Cavg at a target prior of 0.5, and Cllr (Brümmer and du Preez 2006)."
        )
    if trials.intervals:
        draws = len(trials.resampled["accuracy"])
        yield f"The 95% intervals come from {draws:,} bootstrap samples of {context.unit}s (Efron and Tibshirani 1993)."
    if extras.get("comparisons"):
        yield f"Systems were compared by paired randomisation tests over {context.unit}s, corrected after Holm (1979)."
    if test := extras.get("permutation_test"):
        yield (
            f"Balanced accuracy was tested against {counted(test['permutations'], 'permutation')} of the labels that "
            f"respected the grouping by {joined(list(results.grouped_by))}"
            + (", repeating the cross-validation for each (Ojala and Garriga 2010)." if test["refitted"] else ".")
        )
    if extras.get("speaker_decisions"):
        yield (
            f"Each {context.person} of one class was also classified from the mean of its log-likelihoods, with an "
            "exact binomial interval (Clopper and Pearson 1934)."
        )


def _design(context: Context) -> Iterator[str]:
    results = context.results
    described = [f"{method} [{spec}]" if method else spec for spec, method in results.methods.items()]
    several = len(described) > 1
    yield f"We used {'these systems: ' * several}{'; '.join(described)}."
    if results.folds is None:
        yield f"We tested {context.model} as it came: nothing was fitted to these data."
        return
    yield (
        f"Figures come from {results.folds.max()}-fold cross-validation. No {' or '.join(results.grouped_by)} occurred "
        "in both training and test, and whatever the systems learn was learned anew in each fold."
    )
    yield (
        f"Each fold's scores were calibrated{' and fused' * several} by multiclass logistic regression (Brümmer and "
        "van Leeuwen 2006), fitted to the other folds' held-out scores."
    )
