"""The presets `language` and `accent`: accuracy, the open set, the telephone, shuffled labels and fusion."""

import argparse
import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import isogloss
from benchmarks.harness import data_path, print_table
from isogloss.features.augment import parse_views
from isogloss.runtime.cache import cache_folder
from isogloss.study.request import Request
from isogloss.study.scoring import compute_features, score_rows
from isogloss.study.testing import assess_model
from isogloss.study.validation import Validation

HEADER = ("balanced accuracy (95% interval)", "EER", "Cavg", "Cllr")


def corpus(name):
    return isogloss.Corpus.read(data_path("corpora", name))


def cells(trials):
    figures, (low, high) = trials.figures, trials.intervals["balanced_accuracy"]
    accuracy = f"{figures['balanced_accuracy']:.1%} ({low:.1%} to {high:.1%})"
    return accuracy, f"{figures['eer']:.2%}", f"{figures['cavg']:.2%}", f"{figures['cllr']:.3f}"


def over_the_telephone(validation):
    """The same folds and the same calibration, with each held-out row passed through G.711."""
    (line,) = parse_views("telephone")
    trials = validation.overall[0]
    scores = np.empty_like(trials.log_likelihoods)
    for fold in validation.calibrated_folds:
        rows = np.unique(fold.rows)
        excerpts = [replace(validation.tested.excerpts[row], view=line) for row in rows]
        compute_features(fold.systems.values(), excerpts)
        scores[rows] = fold.fusion(score_rows(fold.systems.values(), excerpts))
    decisions = validation.policy.decide(trials.classes, scores, np.zeros(len(scores), bool))
    return replace(trials, log_likelihoods=scores, decisions=decisions)


def language():
    rows = []
    for system in ("embedding", "language"):
        validation = Validation.run(corpus("commonvoice/targets.csv"), Request("language", [system]))
        rows.append((f"`{system}`", *cells(validation.overall[0])))
        rows.append((f"`{system}`, tested through G.711", *cells(over_the_telephone(validation))))
    print_table(("`targets.csv`", *HEADER), rows)
    others = assess_model(validation.model(), corpus("commonvoice/others.csv"), Request("language")).overall
    shares = {"new speakers of the 14": validation.overall[0], "the 18 languages of `others.csv`": others}
    print_table(
        ("`language`", "called `unknown`"),
        [(rows, f"{own.decisions.unknown.mean():.1%}") for rows, own in shares.items()],
    )


def accent():
    accents = corpus("saa/manifest.csv")
    long, short = Validation.run(accents, Request("accent", crops=[18, 3])).overall
    (pair,) = Validation.run(corpus("saa/us-mandarin.csv"), Request("accent", crops=[18])).overall
    shuffled = replace(
        accents, table=accents.table.assign(accent=np.random.default_rng(0).permutation(accents.table.accent))
    )
    (chance,) = Validation.run(shuffled, Request("accent", crops=[18])).overall
    rows = {"`saa`, 9 accents, 18 s": long, "the same, 3 s": short, "18 s, speakers' labels shuffled": chance}
    rows["`us-mandarin.csv`, 18 s"] = pair
    print_table(("`accent`", *HEADER), [(name, *cells(trials)) for name, trials in rows.items()])


def fusion():
    systems = ["language", "supervector", "prlm"]
    results = isogloss.evaluate(corpus("commonvoice/targets.csv"), "language", systems=systems)
    rows = {f"`{spec}`": trials for spec, trials in results.systems.items()} | {"fused": results.overall}
    print_table(("`targets.csv`", *HEADER), [(name, *cells(trials)) for name, trials in rows.items()])


def cold():
    """The whole of `evaluate --crop 18` on every eighth speaker of saa, with an empty cache, report included."""
    accents, encoders = corpus("saa/manifest.csv"), cache_folder() / "encoders"
    accents = accents.take(np.arange(0, len(accents), 8))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "encoders").symlink_to(encoders)
        os.environ["ISOGLOSS_CACHE"] = folder
        wall, cpu = time.perf_counter(), time.process_time()
        isogloss.evaluate(accents, "accent", crops=[18], permutations=0, output=Path(folder, "report"))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    speed = accents.column("duration").astype(float).sum() / wall
    print_table(
        (f"`accent`, {len(accents)} speakers of `saa`", "CPU s", "wall s", "× real time"),
        [("empty cache", f"{cpu:.0f}", f"{wall:.0f}", f"{speed:.0f}")],
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (language, accent, fusion, cold)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    for name in parser.parse_args().parts:
        parts[name]()
