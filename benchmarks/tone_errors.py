"""How well planted faults are sorted: labels flipped, contours flattened by resynthesis, and tokens lost in noise."""

import tempfile
from pathlib import Path

import numpy as np
import parselmouth
from parselmouth.praat import call
from scipy.signal import lfilter

from benchmarks.harness import data_path, print_table
from isogloss import Audio, Corpus, evaluate
from isogloss.corpus import decoding
from isogloss.corpus.wav import write_wav

RATE = 16_000
PLANTED = 40
KINDS = ("mispronounced", "neutral", "bad audio")
# A level pitch is itself a tone in all of these, so only tokens of the other tones are flattened.
STUDIES = {
    "mandarin, swac1": ("mandarin", "speaker=swac1", ["1"]),
    "mandarin, gcin5": ("mandarin", "speaker=gcin5", ["1", "2"]),
    "japanese": ("japanese", None, ["flat"]),
}


def flattened(audio, _random):
    sound = parselmouth.Sound(audio.samples.astype(float), audio.rate)
    manipulation = call(sound, "To Manipulation", 0.01, 60, 600)
    tier = call(manipulation, "Extract pitch tier")
    call(tier, "Formula", str(call(sound.to_pitch(0.01, 60, 600), "Get quantile", 0, 0, 0.5, "Hertz")))
    call([tier, manipulation], "Replace pitch tier")
    return Audio(call(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32), audio.rate)


def drowned(audio, random):
    """Under noise 30 dB stronger, whose colour is anything from white to brown."""
    noise = lfilter([1], [1, -random.choice([0, 0.9, 0.99])], random.standard_normal(len(audio.samples)))
    mixed = 0.1 * (noise / noise.std() + 0.03 * audio.samples / audio.samples.std())
    return Audio(mixed.astype(np.float32), audio.rate)


def plant(corpus, level_tones, folder):
    """The corpus's table with faults, which the column `planted` names."""
    random = np.random.default_rng(1)
    table = corpus.table[["path", "start", "end", "speaker", "text", "tone"]].assign(planted="")
    table["path"] = [str(segment.path) for segment in corpus.segments]
    for kind, eligible in zip(KINDS, (True, ~table["tone"].isin(level_tones), True), strict=True):
        table.loc[random.choice(table.index[eligible & (table["planted"] == "")], PLANTED, False), "planted"] = kind
    for row in table.index[table["planted"] == "mispronounced"]:
        table.loc[row, "tone"] = random.choice(sorted(set(table["tone"]) - {table["tone"][row]}))
    for kind, change in (("neutral", flattened), ("bad audio", drowned)):
        for _, rows in table[table["planted"] == kind].groupby("path"):
            row_of = {corpus.segments[row]: row for row in rows.index}
            for segment, audio in decoding.load_all(list(row_of)):
                path = folder / f"{row_of[segment]}.wav"
                write_wav(path, change(audio.resampled(RATE), random))
                table.loc[row_of[segment], ["path", "start", "end"]] = [str(path), "0", ""]
    return table


def study(name, where, level_tones):
    with tempfile.TemporaryDirectory() as folder:
        table = plant(Corpus.read(data_path("corpora", name, "manifest.csv"), where=where), level_tones, Path(folder))
        rates = evaluate(table, "tone", group="text", jobs=1).exhibit("tone-rates")
    rates = rates[rates["column"] == "planted"].set_index("value")
    shares = [rates[kind][kind] / PLANTED for kind in KINDS]
    return [f"{share:.0%}" for share in (*shares, np.mean(shares), 1 - rates["agrees"][""] / rates["tokens"][""])]


if __name__ == "__main__":
    header = ["corpus", "flipped", "flattened", "noise", "all planted", "others listed"]
    print_table(header, ([title, *study(*settings)] for title, settings in STUDIES.items()))
