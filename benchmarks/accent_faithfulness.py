"""Whether explanations are faithful: a planted word must come first, and the top stretches must matter most.

Give `SPEC`s as arguments, or leave them out for `mfcc-svm`.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import isogloss
from benchmarks.harness import data_path, print_table
from isogloss.corpus import decoding
from isogloss.corpus.audio import Audio
from isogloss.corpus.wav import write_wav
from isogloss.features.level import SPEECH_RATE, normalise_level
from isogloss.study.explanation import explain_excerpt
from isogloss.study.scoring import find_excerpts, score_rows

LAST_WORD = 22  # "... five thick slabs"
REMOVED = 0.2


def archive_words(folder):
    """Each speaker's words, as the archive's alignments time them."""
    table = pd.read_csv(folder / "alignments.csv.gz", keep_default_na=False)
    return dict(list(table[table["tier"] == "word"].groupby("speaker")))


def plant(folder, word, speakers, target):
    """A corpus of US speakers' first words, in two classes that differ only in that one class's `word` is muffled."""
    corpus = isogloss.Corpus.read(folder / "us-mandarin.csv", where="accent=english_us")
    timed, rows = archive_words(folder), []
    for segment in [segment for segment in corpus.segments if segment.speaker in timed][:speakers]:
        words = timed[segment.speaker].head(LAST_WORD)
        audio = decoding.load(segment.part(0, words["end"].max())).resampled(SPEECH_RATE)
        samples, label = normalise_level(audio).samples / 2, ("plain", "planted")[len(rows) % 2]
        for start, end in words.loc[(words["label"] == word) & (label == "planted"), ["start", "end"]].to_numpy():
            part = samples[round(start * SPEECH_RATE) : round(end * SPEECH_RATE)]
            hertz = np.fft.rfftfreq(len(part), 1 / SPEECH_RATE)
            part[:] = np.fft.irfft(np.fft.rfft(part) * np.where((hertz > 900) & (hertz < 2400), 0.01, 1), len(part))
        path = target / f"{segment.speaker}.wav"
        write_wav(path, Audio(samples, SPEECH_RATE))
        rows.append((str(path), segment.speaker, label, " ".join(words["label"])))
    return pd.DataFrame(rows, columns=["path", "speaker", "class", "text"])


def removal_costs(model, segment, random):
    """What the answer's log-likelihood ratio loses without its top stretches, and without as many random ones."""
    systems = model.systems.values()
    (excerpt,) = find_excerpts(systems, [segment])
    explanation = explain_excerpt(model, excerpt)
    spans = explanation.stretches[["start", "end"]].to_numpy() - segment.start
    count = round(REMOVED * len(spans))
    top, chance = (
        np.argsort(-explanation.stretches["evidence"].to_numpy())[:count],
        random.permutation(len(spans))[:count],
    )
    heard = [
        replace(excerpt, speech=tuple(map(tuple, np.delete(spans, gone, axis=0).tolist()))) for gone in (top, chance)
    ]
    scores = model.fusion(score_rows(systems, [excerpt, *heard]))
    ratios = scores[:, model.classes.index(explanation.best)] - scores[:, model.classes.index(explanation.rival)]
    return ratios[0] - ratios[1:]


def measure(spec):
    folder, ranks = data_path("corpora", "saa"), []
    for word in ("stella", "bring", "snow"):
        with TemporaryDirectory() as target:
            corpus = plant(folder, word, 30, Path(target))
            ranked = isogloss.evaluate(corpus, "class", systems=spec, permutations=0).exhibit("words")["word"].tolist()
        ranks.append(f"{word}: {ranked.index(word) + 1} of {len(ranked)}")
    corpus = isogloss.Corpus.read(folder / "us-mandarin.csv")
    tested = np.arange(len(corpus)) % 6 == 0
    untranscribed = replace(corpus, segments=[replace(segment, text=None) for segment in corpus.segments])
    model = isogloss.train(untranscribed.take(~tested), "accent", systems=spec, permutations=0).model
    random = np.random.default_rng(0)
    top, chance = np.transpose([removal_costs(model, segment, random) for segment in corpus.take(tested).segments])
    return (
        f"`{spec}`",
        ", ".join(ranks),
        f"{top.mean():.2f}",
        f"{chance.mean():.2f}",
        f"{sum(top > chance)} of {len(top)}",
    )


if __name__ == "__main__":
    header = ("system", "rank of the planted word", "cost of the top fifth", "of a random fifth", "top costs more in")
    print_table(header, map(measure, sys.argv[1:] or ["mfcc-svm"]))
