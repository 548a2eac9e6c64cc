"""Articulatory HMMs beside conventional ones: `python -m benchmarks.articulation PART...`.

The parts are `english`, `small`, `tables`, `words`, `dutch` and `simulation`. `dutch` needs Debian's fillets-ng-data
and fillets-ng-data-nl, installed or unpacked under `FILLETS` (by default /usr/share/games/fillets-ng).
"""

import os
import re
import sys
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import cpu_time, data_path, print_table
from benchmarks.simulated_speech import TABLE, recovered
from isogloss import Corpus, articulation_stats, decode_articulation, using
from isogloss.phonetics.aligner import Aligner
from isogloss.phonetics.articulation.comparison import errors_by_row, shuffled
from isogloss.phonetics.articulation.decoding import PhoneDecoder
from isogloss.phonetics.articulation.featureset import FeatureSet
from isogloss.phonetics.articulation.speech import Speech
from isogloss.phonetics.articulation.training import Design, inventory_of, train_model
from isogloss.study.intervals import resample_units

KINDS = {
    "monophones": Design("monophone", TABLE),
    "articulatory": Design("articulatory", TABLE),
    "triphones": Design("triphone", TABLE),
}


def librispeech(split):
    return Corpus.read(data_path("corpora/librispeech/manifest.csv"), where=f"split={split}")


def one_a_speaker(corpus, minutes):
    """One utterance of each speaker, in a fixed random order, up to so many minutes."""
    rows = corpus.table.sample(frac=1, random_state=0).drop_duplicates("speaker")
    return corpus.take(rows.index[rows["duration"].astype(float).cumsum() <= 60 * minutes])


@cache
def fillets(font):
    """The lines of one of the game's two main voices, which the font names."""
    root = Path(os.environ.get("FILLETS", "/usr/share/games/fillets-ng"))
    line = re.compile(rf'dialogId\("([^"]+)",\s*"{font}",.*\)\s*dialogStr\("(.+)"\)')
    rows = [
        (str(sound), font, text)
        for script in sorted(root.glob("script/*/dialogs_nl.lua"))
        for name, text in line.findall(script.read_text(encoding="utf-8"))
        if (sound := root / "sound" / script.parent.name / "nl" / f"{name}.ogg").is_file()
    ]
    return Corpus.read(pd.DataFrame(rows, columns=["path", "speaker", "text"]))


def aligned(corpus, language):
    """The usable speech, and each of its rows' speakers."""
    seconds, (speech, used, _) = cpu_time(Speech.aligned, corpus.segments, Aligner.create(language))
    speakers = pd.factorize(corpus.table["speaker"][used])[0]
    minutes = speech.frame_count / 6000
    print(f"{len(used)} of {len(corpus)} rows, {minutes:.0f} min, {speakers.max() + 1} speakers: {seconds:.0f} CPU s\n")
    return speech, speakers


def compare(training, designs, tests, language):
    """Print each model's phone error on each test, with its change from the first model's."""
    timed = {name: cpu_time(train_model, training, design, language=language) for name, design in designs.items()}
    models = {name: model for name, (_, model) in timed.items()}
    decoders = {name: PhoneDecoder.create(model) for name, model in models.items()}
    sizes = {
        name: (model.topology.size, model.parameters, f"{seconds:.0f}") for name, (seconds, model) in timed.items()
    }
    if "triphones" in decoders:
        decoders["both together"] = replace(decoders["triphones"], adviser=decoders["articulatory"])

    def rows():
        first = {}
        for name, decoder in decoders.items():
            cells = []
            for test, (speech, speakers) in tests.items():
                errors = errors_by_row(decoder, speech)
                phones = sum(len(transcription.spoken) for transcription in speech.transcriptions)
                baseline = first.setdefault(test, errors)
                cells += [
                    f"{errors.sum() / phones:.1%}",
                    "" if errors is baseline else change(errors, baseline, speakers),
                ]
            yield name, *sizes.get(name, [""] * 3), *cells

    columns = [name for test in tests for name in (f"errors, {test}", "change")]
    print_table(["model", "states", "parameters", "training, CPU s", *columns], rows())


def change(errors, baseline, speakers):
    text = f"{errors.sum() / baseline.sum() - 1:+.1%}"
    if speakers.max() < 9:
        return text
    draws = resample_units(np.zeros(len(errors), int), speakers, 0)
    return text + " ({:+.1%} to {:+.1%})".format(*np.quantile(errors @ draws / (baseline @ draws) - 1, [0.025, 0.975]))


def print_contrasts(corpus, training, language):
    model = train_model(training, replace(KINDS["articulatory"], for_timing=True), language=language)

    def cell(row, name):
        return f"{row[name]:.1f} ({row[f'{name}_low']:.1f}–{row[f'{name}_high']:.1f})"

    cases = articulation_stats(corpus, model=model).contrasts.to_dict("records")
    print_table(
        ["case", "overlap, ms", "control, ms"],
        [(row["contrast"], cell(row, "ms"), cell(row, "control_ms")) for row in cases],
    )


def english():
    training, test = aligned(librispeech("train"), "en")[0], librispeech("test")
    compare(training, KINDS, {"test": aligned(test, "en")}, "en")
    print_contrasts(test, training, "en")


def small():
    training, test = one_a_speaker(librispeech("train"), 10), one_a_speaker(librispeech("test"), 15)
    compare(aligned(training, "en")[0], KINDS, {"test": aligned(test, "en")}, "en")


def tables():
    test = librispeech("test")
    speech, real = aligned(librispeech("train"), "en")[0], KINDS["articulatory"]
    others = {f"shuffle {seed}": shuffled(TABLE, inventory_of(speech), seed) for seed in range(1, 6)}
    others["place-manner"] = FeatureSet.read("place-manner")
    designs = {"gestures": real} | {name: replace(real, table=table) for name, table in others.items()}
    compare(speech, designs, {"test": aligned(test, "en")}, "en")


def words():
    """The bigram learns from the training transcripts, and its vocabulary is given the test's words once each."""
    corpus, test = librispeech("train"), librispeech("test")
    training = aligned(corpus, "en")[0]
    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch, "text.txt")
        text.write_text("\n".join([*corpus.column("text"), *sorted(set(" ".join(test.column("text")).split()))]))
        rows = []
        for name, design in KINDS.items():
            model = train_model(training, design, language="en")
            rows.append((name, f"{decode_articulation(test, model=model, language_model=text).word_error:.1%}"))
    print_table(["model", "word errors"], rows)


def dutch():
    voices = Corpus.read(data_path("corpora/commonvoice/manifest.csv"), where="language=nl")
    other = fillets("font_small")
    tests = {
        "other voice": aligned(other.take(np.arange(0, len(other), 8)), "nl"),
        "Common Voice": aligned(voices, "nl"),
    }
    designs = KINDS | {"gestures-dutch": Design("articulatory", FeatureSet.read("gestures-dutch"))}
    training = aligned(fillets("font_big"), "nl")[0]
    compare(training, designs, tests, "nl")
    print_contrasts(voices, training, "nl")


def simulation():
    rows = []
    for noise in (0.5, 1.0):
        true, measured, control = recovered(200, noise=noise)
        errors = np.abs(measured - true)
        rows.append((noise, f"{errors.mean():.1f}", f"{errors.max():.1f}", f"{np.nanmean(control):.1f}"))
    print_table(["noise", "mean error, ms", "worst error, ms", "mean control, ms"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (english, small, tables, words, dutch, simulation)}
    with using(1):
        for name in sys.argv[1:] or parts:
            print(f"## {name}\n", flush=True)
            parts[name]()
