"""The time from audio to report for 20,000 tokens, with an empty cache: `mandarin`, played at five speeds."""

import os
import resource
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.harness import cpu_time, data_path, print_table
from isogloss import Audio, Corpus, evaluate
from isogloss.corpus import decoding
from isogloss.corpus.segment import Segment
from isogloss.corpus.wav import write_wav

SPEEDS = (0.8, 0.9, 1.0, 1.1, 1.2)
RATE = 16_000


def write_corpus(folder):
    """Each speed makes three new speakers."""
    source = Corpus.read(data_path("corpora", "mandarin", "manifest.csv"))
    tables = []
    for name, path in {segment.name: segment.path for segment in source.segments}.items():
        samples = decoding.load(Segment(path, name)).resampled(RATE).samples
        rows = source.table[source.table["path"] == name]
        for speed in SPEEDS:
            copy = f"{path.stem}-{speed}.wav"
            write_wav(folder / copy, Audio(samples, round(RATE * speed)))
            times = {edge: (rows[edge].astype(float) / speed).round(3) for edge in ("start", "end")}
            tables.append(rows.assign(path=copy, speaker=rows["speaker"] + f"-{speed}", **times))
    pd.concat(tables).to_csv(folder / "manifest.csv", index=False)
    return folder / "manifest.csv"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["ISOGLOSS_CACHE"] = str(folder / "cache")
        seconds, results = cpu_time(evaluate, write_corpus(folder), "tone", jobs=1, output=folder / "report")
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        tokens = len(results.corpus) + len(results.skipped)
        row = [f"{tokens:,}", results.folds.max(), f"{seconds / 60:.1f}", f"{memory:.1f}"]
        print_table(["tokens", "folds", "CPU minutes", "peak GB"], [row])


if __name__ == "__main__":
    main()
