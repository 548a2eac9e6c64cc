"""Phone error, classification error and speed on the test speakers of librispeech, in the 39 phones of CMUdict.

python -m benchmarks.phones [errors] [speed]
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.harness import cpu_time, data_path, print_table
from benchmarks.sphinx import DICTIONARY, SphinxRecogniser
from isogloss import Corpus, using
from isogloss.corpus import decoding
from isogloss.features.augment import telephone
from isogloss.phonetics import arpabet
from isogloss.phonetics.recogniser import Recogniser
from isogloss.phonetics.recogniser.errors import classify, edit_distance
from isogloss.phonetics.recogniser.spectra import spectra_of
from isogloss.phonetics.transcript import Pronouncer


def held_out_speech(step=1):
    """Each row with its audio, and the first pronunciation of each of its words."""
    english = Pronouncer.create("en", DICTIONARY)
    rows = Corpus.read(data_path("corpora", "librispeech", "manifest.csv"), where="split=test").segments[::step]
    return [
        (row, decoding.load(row).resampled(16_000), list(map(arpabet.fold, english.phones(row.text)))) for row in rows
    ]


def folded(timed):
    return [arpabet.fold(phone.label) for phone in timed]


def phone_error(pairs):
    pairs = list(pairs)
    return f"{sum(edit_distance(*pair) for pair in pairs) / sum(len(said) for said, _ in pairs):.1%}"


def errors():
    speech = held_out_speech()
    table = pd.read_csv(data_path("corpora", "librispeech", "alignments.csv.gz"))
    timed = dict(list(table[(table["tier"] != "words") & (table["label"] != "SIL")].groupby("path")))
    lines = []
    for band, line in (("full", lambda audio: audio), ("telephone", lambda audio: telephone(audio, None))):
        spectra = [spectra_of(line(audio)) for _, audio, _ in speech]
        for name in ("en", "multi"):
            recogniser = Recogniser.load(name)
            names = np.array(["", *map(arpabet.from_ipa, recogniser.phones[1:])])
            decoded, wrong = [], []
            for (row, _, said), frames in zip(speech, spectra, strict=True):
                decoded.append((said, folded(recogniser.decode_spectra(frames))))
                if (known := timed.get(row.name)) is not None:
                    starts, ends = np.minimum(np.rint(100 * known[["start", "end"]].to_numpy().T), len(frames)).astype(
                        int
                    )
                    wrong += list(names[classify(recogniser.log_posteriors(frames), starts, ends)] != known["label"])
            lines.append((f"`{name}`", band, phone_error(decoded), f"{np.mean(wrong):.1%}"))
    print_table(["recogniser", "band", "phone error", "classification error"], lines)


def speed():
    """From 16 kHz samples to phones, with models loaded. The recognisers take turns on each recording."""
    speech, english = held_out_speech(step=5), Recogniser.load("en")
    decoders = {"PocketSphinx": SphinxRecogniser().decode, "`en`": lambda audio: folded(english.decode(audio))}
    for decode in decoders.values():
        decode(speech[0][1])
    runs = [[cpu_time(decode, audio) for decode in decoders.values()] for _, audio, _ in speech]
    times = np.sum([[seconds for seconds, _ in run] for run in runs], axis=0)
    duration = sum(audio.duration for _, audio, _ in speech)
    lines = []
    for at, name in enumerate(decoders):
        error = phone_error((said, run[at][1]) for (_, _, said), run in zip(speech, runs, strict=True))
        lines.append((name, error, f"{times[at]:.2f}", f"{duration / times[at]:.0f}", f"{times[0] / times[at]:.1f}"))
    header = ["recogniser", "phone error", f"CPU seconds for {duration:.0f} s", "× real time", "× PocketSphinx"]
    print_table(header, lines)


if __name__ == "__main__":
    with using(1):
        for name in sys.argv[1:] or ("errors", "speed"):
            {"errors": errors, "speed": speed}[name]()
