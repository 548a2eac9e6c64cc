"""Single words in MP3 files with silence around them, alone and with a speaker column.

The model learns from all three Mandarin speakers, less a tenth of swac1's syllables. Those become the files, in a voice
that Praat has changed: lower, faster and with a narrower range. That is a stand-in for a new speaker, and easier.
"""

import tempfile
from pathlib import Path

import av
import numpy as np
import pandas as pd
import parselmouth
from parselmouth.praat import call

from benchmarks.harness import data_path, print_table
from isogloss import Audio, Corpus, evaluate, train
from isogloss.corpus import decoding

RATE = 44_100


def in_another_voice(audio):
    sound = parselmouth.Sound(audio.resampled(16_000).samples.astype(float), 16_000)
    changed = call(sound, "Change speaker", 100, 600, 0.9, 0.75, 0.8, 0.85)
    return Audio(changed.values[0].astype(np.float32), 16_000)


def write_mp3(path, audio, random):
    """With up to 0.8 s on each side, and a faint hiss throughout."""
    samples = np.pad(audio.resampled(RATE).samples, random.integers(RATE // 5, RATE * 4 // 5, 2))
    samples = (samples + random.normal(0, 3e-4, len(samples))).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
    frame.sample_rate = RATE
    with av.open(path, "w") as file:
        stream = file.add_stream("libmp3lame", RATE, layout="mono")
        file.mux([*stream.encode(frame), *stream.encode(None)])


def write_files(corpus, folder):
    random, rows = np.random.default_rng(0), []
    tones = dict(zip(corpus.segments, corpus.column("tone"), strict=True))
    for path in sorted({segment.path for segment in tones}):
        for segment, audio in decoding.load_all([segment for segment in tones if segment.path == path]):
            rows.append({"path": str(folder / f"{len(rows)}.mp3"), "speaker": "changed", "tone": tones[segment]})
            write_mp3(rows[-1]["path"], in_another_voice(audio), random)
    return pd.DataFrame(rows)


def main():
    corpus = Corpus.read(data_path("corpora", "mandarin", "manifest.csv"))
    syllables = sorted(set(corpus.where("speaker=swac1").column("text")))
    kept_back = corpus.column("text").isin(syllables[::10])
    model = train(corpus.take(~kept_back), "tone", jobs=1)
    with tempfile.TemporaryDirectory() as folder:
        files = write_files(corpus.take(kept_back), Path(folder))
        alone = model.identify(list(files["path"]), jobs=1)
        together = evaluate(files, "tone", model=model, jobs=1).scores()
    rows = [
        [name, len(table), f"{(table['best'] == truth).mean():.1%}"]
        for name, table, truth in (("bare", alone, files["tone"]), ("with a speaker", together, together["truth"]))
    ]
    print_table(["files", "count", "right"], rows)


if __name__ == "__main__":
    main()
