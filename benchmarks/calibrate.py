"""Fit what ships with each pretrained model, on the languages of commonvoice/others.csv that Whisper knows.

No speaker of targets.csv is used. The results are written to `systems/data/`.
"""

import argparse
import json
from dataclasses import asdict, replace

import numpy as np

import isogloss
from benchmarks.harness import data_path, print_table
from isogloss.study.fusion import Fusion
from isogloss.study.metrics import calibration_error
from isogloss.study.model import Model
from isogloss.study.novelty import Novelty
from isogloss.study.sample import Sample
from isogloss.study.scoring import RawScores, compute_features, score_rows
from isogloss.study.stopping import Stopping
from isogloss.systems.extension import Reference
from isogloss.systems.whisper import CALIBRATIONS, DEFAULT_SHARE, EQUAL_SHARE, Whisper

PREFIXES = (1.0, 2.0)


def calibration_rows(head, every=1):
    """The rows that shipped files may be fitted to, with their features in the cache."""
    others = isogloss.Corpus.read(data_path("corpora/commonvoice/others.csv"))
    targets = isogloss.Corpus.read(data_path("corpora/commonvoice/targets.csv"))
    known = others.column("language").isin(head.checkpoint.languages)
    rows = others.take(np.flatnonzero(known & ~others.column("speaker").isin(targets.column("speaker")))[::every])
    return Sample.of(rows, rows.column("language")).heard_by([head], whole=True, crops=())


def leads(logits, labels):
    """Each language's mean logit in speech of the other languages."""
    own = labels[:, None] == np.arange(logits.shape[1])
    return np.ma.masked_array(logits - logits.mean(axis=1, keepdims=True), own).mean(axis=0).data


def calibrate(name, every):
    head = Whisper(name)
    languages = head.checkpoint.languages
    head.choose(languages)
    head.bias = np.zeros(len(languages))
    sample = calibration_rows(head, every)
    Reference.measure(*head.pooled(sample.excerpts, "summary")).save(head.checkpoint)
    labels = np.array([languages.index(language) for language in sample.labels])
    logits = score_rows([head], sample.excerpts).scores[:, 0]
    # A row is scored with the leads that the other languages give, as a new language's rows will be.
    unseen_leads = {label: leads(logits[labels != label], labels[labels != label]) for label in set(labels)}

    def scores(rows, prefix=None):
        excerpts = sample.take(np.isin(np.arange(len(labels)), rows)).cropped(prefix)
        compute_features([head], excerpts)
        raw = score_rows([head], excerpts)
        return replace(
            raw, scores=raw.scores - DEFAULT_SHARE * np.array([[unseen_leads[label]] for label in labels[rows]])
        )

    streamed = np.arange(0, len(labels), 4 // every or 1)
    whole, looks = scores(np.arange(len(labels))), [scores(streamed, prefix) for prefix in PREFIXES]
    fusion = Fusion.fit(
        RawScores.join([whole, *looks]), np.concatenate([labels, *[labels[streamed]] * len(looks)]), offsets=False
    )
    model = Model("language", languages, {"whisper": head}, fusion, Novelty.fit(whole, fusion(whole)))
    decisions = [model.decide(raw)[1] for raw in (*looks, whole.take(streamed))]
    stopping = Stopping.fit(
        np.stack([look.probability for look in decisions], axis=1),
        np.stack([look.best == labels[streamed] for look in decisions], axis=1),
    )
    final, lead = model.decide(whole)[1], leads(logits, labels)
    scale = float(np.median(fusion.scales(whole.durations)))
    rates = np.exp(scale * (EQUAL_SHARE - DEFAULT_SHARE) * lead)
    entry = {
        "digest": head.checkpoint.digest,
        "weight": float(fusion.weights[0]),
        "growth": float(fusion.growths[0]),
        "longest": fusion.longest,
        "novelty": asdict(model.novelty),
        "stopping": asdict(stopping),
        "bias": dict(zip(languages, (EQUAL_SHARE * lead).round(3).tolist(), strict=True)),
        "base_rates": dict(zip(languages, rates.round(4).tolist(), strict=True)),
    }
    right = final.best == labels
    return entry, (
        name,
        len(labels),
        f"{right.mean():.1%}",
        f"{calibration_error(final.probability, right):.3f}",
        f"{scale:.2f}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["whisper-small", "whisper-base", "whisper-tiny"])
    table = []
    for model_name in parser.parse_args().models:
        fitted, row = calibrate(model_name, every=1 if model_name == "whisper-small" else 2)
        entries = json.loads(CALIBRATIONS.read_bytes()) | {model_name: fitted}
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        CALIBRATIONS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        table.append(row)
    print_table(("model", "rows", "right", "calibration error", "scale of the logits"), table)
