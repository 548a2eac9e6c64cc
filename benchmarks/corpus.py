"""Decoding beside librosa's, and how many re-encoded copies the audit finds."""

import tempfile
from pathlib import Path

import librosa
import numpy as np
import pandas as pd

from benchmarks.harness import cpu_time, data_path, print_table
from isogloss import Corpus, using
from isogloss.corpus import decoding
from isogloss.study.audit import screen
from tests.corpus.media import encode

CLIPS, COPIES = 100, 20
FORMS = {
    "MP3, 32 kbit/s, 10 dB quieter": (".mp3", "libmp3lame", 22_050, 32_000, lambda samples: 0.3 * samples),
    "Opus, 12 kbit/s": (".opus", "libopus", 16_000, 12_000, lambda samples: samples),
    "µ-law, 8 kHz": (".wav", "pcm_mulaw", 8_000, None, lambda samples: samples),
    "AAC, first fifth cut off": (".m4a", "aac", 16_000, 32_000, lambda samples: samples[len(samples) // 5 :]),
}


def decoding_speed(corpus):
    decoders = {
        "isogloss": lambda segment: decoding.load(segment).resampled(16_000).samples,
        "librosa": lambda segment: librosa.load(segment.path, sr=16_000)[0],
    }
    for name, decode in decoders.items():
        decode(corpus.segments[-1])  # The first call pays for imports.
        seconds, clips = cpu_time(list, map(decode, corpus.segments[:CLIPS]))
        yield name, f"{1000 * seconds / CLIPS:.1f}", f"{sum(map(len, clips)) / 16_000 / seconds:.0f}"


def copies_found(corpus, folder):
    """Plant copies of different clips in each form, audit the whole, and count."""
    originals = np.random.default_rng(0).choice(len(corpus), (len(FORMS), COPIES), replace=False)
    paths = [segment.path for segment in corpus.segments]
    for rows, (suffix, codec, rate, bits, change) in zip(originals, FORMS.values(), strict=True):
        for row in rows:
            samples = change(decoding.load(corpus.segments[row]).resampled(rate).samples)
            paths.append(encode(folder / f"{row}{suffix}", samples, codec, rate, bits=bits))
    groups = {tuple(rows) for rows in screen(Corpus.read(pd.DataFrame({"path": paths})), None).together}
    planted = list(zip(originals.ravel().tolist(), range(len(corpus), len(paths)), strict=True))
    for number, name in enumerate(FORMS):
        yield name, f"{len(groups & set(planted[number * COPIES : (number + 1) * COPIES]))} of {COPIES}"
    yield f"groups that were not planted, among {len(paths):,} rows", len(groups - set(planted))


def main():
    corpus = Corpus.read(data_path("corpora", "commonvoice", "targets.csv"))
    print_table(["Opus to 16 kHz", "CPU ms a clip", "× real time"], decoding_speed(corpus))
    with using(1), tempfile.TemporaryDirectory() as folder:
        print_table(["copy", "found"], copies_found(corpus, Path(folder)))


if __name__ == "__main__":
    main()
