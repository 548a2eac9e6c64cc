"""The timeline and the stream, with the default model and a trained one, on speech that no threshold was fitted to."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import isogloss
from benchmarks.harness import data_path, print_table
from isogloss.corpus.decoding import load
from isogloss.corpus.wav import write_wav
from isogloss.features.augment import telephone
from isogloss.features.speech import detect_speech

RATE = 16_000
TURN_SECONDS = 20
STREAM_COLUMNS = ("stream at 95%", "calls", "decided early", "right when early", "median s of speech")


def tape(corpus, random):
    """Clips joined into turns of 20 s, one for each language, and the language of every hundredth of a second."""
    parts, truth = [], []
    for language in random.permutation(sorted(set(corpus.column("language")))):
        segments, length = corpus.where({"language": language}).segments, 0
        for index in random.permutation(len(segments)):
            clip = load(segments[index]).resampled(RATE)
            parts.append(clip.samples[: len(clip.samples) // 160 * 160])
            spoken = np.full(len(parts[-1]) // 160, "", object)
            for start, end in detect_speech(clip):
                spoken[round(100 * start) : round(100 * end)] = language
            truth.append(spoken)
            if (length := length + clip.duration) >= TURN_SECONDS:
                break
    return isogloss.Audio(np.concatenate(parts), RATE), np.concatenate(truth)


def timeline(classifier, corpus, tapes):
    right = total = 0
    for seed in range(tapes):
        audio, truth = tape(corpus, np.random.default_rng(seed))
        with tempfile.TemporaryDirectory() as folder:
            write_wav(Path(folder, "tape.wav"), audio)
            stretches = classifier.identify(Path(folder, "tape.wav"), timeline=True)
        for stretch in stretches.itertuples():
            right += (truth[round(100 * stretch.start) : round(100 * stretch.end)] == stretch.label).sum()
        total += (truth != "").sum()
    print_table(
        ("timeline", "minutes of speech", "labelled right"),
        [(f"{tapes} tapes", f"{total / 6000:.1f}", f"{right / total:.1%}")],
    )


def calls(classifier, name, segments, truths, change=None):
    """A row of the table: how the streams that reached 95% confidence before their audio ended did."""
    early = []
    for segment, truth in zip(segments, truths, strict=True):
        audio = load(segment).resampled(RATE)
        stream = classifier.stream(RATE, confidence=0.95)
        stream.feed((change(audio, None) if change else audio).samples)
        if stream.answer.final:
            early.append((stream.answer.label == truth, stream.answer.speech_seconds))
    right, seconds = np.array(early).T
    return name, len(segments), f"{len(early) / len(segments):.0%}", f"{right.mean():.1%}", f"{np.median(seconds):.1f}"


def streams(classifier, corpus, count):
    clips = corpus.take(np.random.default_rng(0).permutation(len(corpus))[:count])
    accents = isogloss.Corpus.read(data_path("corpora/saa/manifest.csv"), where="accent!=english_us")
    accented = [accents.segments[row] for row in np.random.default_rng(0).permutation(len(accents))[: count // 2]]
    rows = [
        calls(classifier, "`targets.csv`", clips.segments, clips.column("language")),
        calls(classifier, "the same through G.711", clips.segments, clips.column("language"), telephone),
        calls(classifier, "`saa`, not native", accented, ["en"] * len(accented)),
    ]
    print_table(STREAM_COLUMNS, rows)


def trained_streams(corpus, count):
    """The model learns from two speakers in three, and the others call."""
    speakers = pd.factorize(corpus.table["speaker"])[0]
    classifier = isogloss.train(corpus.take(np.flatnonzero(speakers % 3)), "language", permutations=0)
    clips = corpus.take(np.random.default_rng(0).permutation(np.flatnonzero(speakers % 3 == 0))[:count])
    rows = [
        calls(classifier, "trained, `targets.csv`", clips.segments, clips.column("language")),
        calls(classifier, "the same through G.711", clips.segments, clips.column("language"), telephone),
    ]
    print_table(STREAM_COLUMNS, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["timeline", "streams", "trained"])
    parser.add_argument("--tapes", type=int, default=3)
    parser.add_argument("--calls", type=int, default=120)
    options = parser.parse_args()
    targets = isogloss.Corpus.read(data_path("corpora/commonvoice/targets.csv"))
    if "timeline" in options.parts:
        timeline(isogloss.load(), targets, options.tapes)
    if "streams" in options.parts:
        streams(isogloss.load(), targets, options.calls)
    if "trained" in options.parts:
        trained_streams(targets, options.calls)
