"""The aligner's accuracy, coverage, flags, speed and memory.

python -m benchmarks.alignment [edges] [coverage] [swaps] [speed] [mfa] [adaptation] [hour]
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import montreal
from benchmarks.harness import COMMAND, cpu_time, data_path, measure, print_table
from benchmarks.sphinx import SphinxAligner
from isogloss import Audio, Corpus, using
from isogloss.corpus import decoding
from isogloss.corpus.wav import write_wav
from isogloss.phonetics.aligner import Aligner
from isogloss.phonetics.alignment import Alignment


def rows_of(name, where=None):
    return list(Corpus.read(data_path("corpora", name, "manifest.csv"), where=where).segments)


def reference(name, tier):
    """Each recording's labelled intervals. In emu-ae, `*` is a linking r that belongs to no word."""
    table = pd.read_csv(data_path("corpora", name, "alignments.csv"), keep_default_na=False)
    table = table[(table["tier"] == tier) & ~table["label"].isin(["", "*"])]
    return {path: part[["start", "end"]].to_numpy() for path, part in table.groupby("path")}


def summary(errors):
    errors = 1000 * np.abs(errors)
    return len(errors), f"{errors.mean():.1f}", f"{np.median(errors):.1f}", f"{np.mean(errors <= 25):.0%}"


def word_times(found):
    return np.array([(word.start, word.end) for word in found.words])


def edges():
    rows, truth = rows_of("emu-ae"), reference("emu-ae", "words")
    sphinx, aligned = SphinxAligner(row.text for row in rows), Aligner.create("en").align_all(rows)
    ours = [(word_times(found) - truth[row.name]).ravel() for row, found in zip(rows, aligned, strict=True)]
    theirs = [(sphinx.align(decoding.load(row), row.text) - truth[row.name]).ravel() for row in rows]
    rows, truth = rows_of("voxangeles"), reference("voxangeles", "phones")
    inner = [
        np.array([phone.start for phone in found.phones[1:]]) - truth[row.name][1:, 0]
        for row, found in zip(rows, Aligner.create("ipa").align_all(rows), strict=True)
        if len(found.phones) == len(truth[row.name])
    ]
    print_table(
        ["task", "aligner", "edges", "mean error, ms", "median", "within 25 ms"],
        [
            ("word edges, emu-ae", "isogloss", *summary(np.concatenate(ours))),
            ("", "PocketSphinx", *summary(np.concatenate(theirs))),
            (
                f"phone edges inside {len(inner)} of {len(rows)} words, voxangeles",
                "isogloss",
                *summary(np.concatenate(inner)),
            ),
        ],
    )
    gains = np.array(
        [(np.abs(other).sum() - np.abs(own).sum(), len(own)) for own, other in zip(ours, theirs, strict=True)]
    )
    resampled = gains[np.random.default_rng(0).integers(len(gains), size=(5000, len(gains)))].sum(axis=1)
    low, high = np.percentile(1000 * resampled[:, 0] / resampled[:, 1], [2.5, 97.5])
    print(f"Paired gain over PocketSphinx, 95% interval over sentences: {low:.1f} to {high:.1f} ms.\n")


def coverage():
    table = []
    for name in ("saa", "librispeech"):
        outcomes = Aligner.create("en").align_all(rows_of(name))
        aligned = [found for found in outcomes if isinstance(found, Alignment) and not found.missing]
        table.append((name, len(outcomes), len(aligned), sum(found.suspect for found in aligned)))
    print_table(["corpus", "recordings", "aligned in full", "marked suspect"], table)


def swaps():
    """Each transcript goes to the recording whose own is next in length. A refusal counts as a flag."""
    rows = sorted(rows_of("librispeech", "split=test"), key=lambda row: len(row.text))
    swapped = [replace(row, text=rows[index ^ 1].text) for index, row in enumerate(rows)]
    table = []
    for name, segments in (("right", rows), ("swapped", swapped)):
        outcomes = Aligner.create("en").align_all(segments)
        confidences = [found.confidence for found in outcomes if isinstance(found, Alignment)]
        flagged = sum(not isinstance(found, Alignment) or found.suspect for found in outcomes)
        table.append((name, len(rows), flagged, f"{min(confidences):.2f} to {max(confidences):.2f}"))
    print_table(["transcripts", "recordings", "flagged", "confidence"], table)


def speed():
    """From 16 kHz samples and text to timed phones, with models loaded. The two take turns on each recording."""
    rows = rows_of("librispeech", "split=test")[::5]
    heard = [(decoding.load(row).resampled(16_000), row.text) for row in rows]
    aligners = {"PocketSphinx": SphinxAligner(row.text for row in rows), "isogloss": Aligner.create("en")}
    for aligner in aligners.values():
        aligner.align(*heard[0])
    times = np.sum([[cpu_time(aligner.align, *pair)[0] for aligner in aligners.values()] for pair in heard], axis=0)
    duration = sum(audio.duration for audio, _ in heard)
    print_table(
        ["aligner", f"CPU seconds for {duration:.0f} s", "× real time", "× PocketSphinx"],
        [
            (name, f"{t:.2f}", f"{duration / t:.0f}", f"{times[0] / t:.1f}")
            for name, t in zip(aligners, times, strict=True)
        ],
    )


def mfa():
    """Both commands, from start to exit, on the same files and dictionary, each adapting to the speakers."""
    montreal.train(rows_of("librispeech", "split=train"))
    truth, lines = reference("emu-ae", "words"), []
    corpora = {"emu-ae": rows_of("emu-ae"), "librispeech": rows_of("librispeech", "split=test")}
    for name, rows in corpora.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            montreal.lay_out(rows, folder)
            costs = {
                "mfa": measure(*montreal.command("align", folder, montreal.MODEL, folder / "mfa-grids")),
                "isogloss": measure([COMMAND, "align", folder / "corpus", *_same_terms(folder)]),
            }
            for aligner, cost in costs.items():
                accuracy = [""] * 4
                if name == "emu-ae":
                    times = montreal.word_times(rows, folder / f"{aligner}-grids")
                    accuracy = summary(
                        np.concatenate([t - truth[row.name] for row, t in zip(rows, times, strict=True)]).ravel()
                    )
                lines.append((name, aligner, cost, *accuracy))
    print_table(
        ["corpus", "aligner", "CPU s / wall s / peak MB", "edges", "mean error, ms", "median", "within 25 ms"], lines
    )


def _same_terms(folder):
    return "--language", "en", "--lexicon", folder / "words.dict", "--jobs", "1", "-o", folder / "isogloss-grids"


def adaptation():
    """Against the machine-made edges that come with saa: the distance from each to our nearest, and back."""
    table = pd.read_csv(data_path("corpora", "saa", "alignments.csv.gz"))
    truth = {
        name: np.unique(part[["start", "end"]]) for name, part in table[table["tier"] == "phone"].groupby("speaker")
    }
    rows = [row for row in rows_of("saa") if row.speaker in truth][7::10]
    aligner = Aligner.create("en")
    first = aligner.align_all(rows)
    lines = []
    for name, outcomes in (("no", first), ("yes", aligner.adapted(rows, first).align_all(rows))):
        distances = []
        for row, found in zip(rows, outcomes, strict=True):
            gaps = np.abs(np.unique([(phone.start, phone.end) for phone in found.phones])[:, None] - truth[row.speaker])
            distances += [gaps.min(axis=0), gaps.min(axis=1)]
        lines.append((name, *summary(np.concatenate(distances))))
    print_table([f"adapted to {len(rows)} speakers", "edges", "mean distance, ms", "median", "within 25 ms"], lines)


def hour():
    """Recordings joined end to end, aligned by the command, and compared with their alignments one by one."""
    rows = rows_of("librispeech", "split=test") + rows_of("librispeech", "split=train")[:170]
    lines = []
    with tempfile.TemporaryDirectory() as scratch:
        folder, heard = Path(scratch), [decoding.load(row).resampled(16_000) for row in rows]
        *starts, duration = np.cumsum([0, *(audio.duration for audio in heard)])
        write_wav(folder / "hour.wav", Audio(np.concatenate([audio.samples for audio in heard]), 16_000))
        alone = Aligner.create("en").align_all(rows)
        parts = [(row.text, start + word_times(found)) for row, start, found in zip(rows, starts, alone, strict=True)]
        unspoken = [
            (row.text, np.full((len(row.text.split()), 2), np.nan))
            for row in rows_of("librispeech", "split=train")[-15:]
        ]
        flawed = parts[:40] + parts[55:120] + unspoken + parts[120:]
        for name, transcript in (("exact", parts), ("3 minutes left out, 3 unspoken minutes put in", flawed)):
            (folder / "hour.txt").write_text(" ".join(text for text, _ in transcript))
            cost = measure([COMMAND, "align", folder / "hour.wav", "--no-adapt", "--jobs", "1", "-o", folder / "out"])
            expected = np.concatenate([times for _, times in transcript])
            errors = np.abs(pd.read_csv(folder / "out" / "words.csv")[["start", "end"]].to_numpy() - expected)
            lines.append(
                (name, f"{cost.cpu:.0f}", f"{cost.megabytes:.0f}", f"{np.mean(errors[~np.isnan(expected)] < 0.05):.1%}")
            )
    print_table(
        [f"transcript of {duration / 60:.0f} minutes", "CPU seconds", "peak MB", "word edges within 50 ms"], lines
    )


if __name__ == "__main__":
    measures = {part.__name__: part for part in (edges, coverage, swaps, speed, mfa, adaptation, hour)}
    with using(1):
        for name in sys.argv[1:] or measures:
            measures[name]()
