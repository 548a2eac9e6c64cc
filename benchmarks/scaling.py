"""Every command and its Python twin, in a fresh process with an empty cache: start-up, growth, cores and memory."""

import argparse
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np

import isogloss
from benchmarks.harness import COMMAND, data_path, measure, print_table
from isogloss.corpus.decoding import load

TINY = "embedding:encoder=whisper-tiny"

# For each job: its corpus, its command and its twin. Jobs that need several speakers have no run on one clip.
JOBS = {
    "identify": ("languages", "identify {corpus} -o {out}.csv", "load().identify(corpus)"),
    "check": ("languages", "check {corpus} --label language", "check(corpus, label='language')"),
    "features --kind sdc": (
        "languages",
        "features {corpus} --kind sdc -o {out}.npz",
        "export_features(corpus, 'sdc', output=out + '.npz')",
    ),
    "train, embedding with whisper-tiny": (
        "languages",
        f"train {{corpus}} --label language --system {TINY} --permutations 0 -o {{out}}.model",
        f"train(corpus, 'language', systems='{TINY}', permutations=0, output=trained, report=out)",
    ),
    "identify, with that model": (
        "languages",
        "identify {corpus} --model {trained} -o {out}.csv",
        "load(trained).identify(corpus)",
    ),
    "evaluate, gmm-ml": (
        "languages",
        "evaluate {corpus} --label language --system gmm-ml -o {out}",
        "evaluate(corpus, 'language', systems='gmm-ml', output=out)",
    ),
    "evaluate, tone": (
        "tones",
        "evaluate {corpus} --label tone --group text --permutations 0 -o {out}",
        "evaluate(corpus, 'tone', group='text', permutations=0, output=out)",
    ),
    "align": ("english", "align {corpus} --language en -o {out}", "align(corpus, language='en', output=out)"),
    "phones decode": ("english", "phones decode {corpus} -o {out}", "decode_phones(corpus, output=out)"),
    "tokens": (
        "swedish",
        "tokens {corpus} --language sv --lexicon {lexicon} -o {out}.csv",
        "tokens(corpus, language='sv', lexicon=lexicon)",
    ),
    "phones train": (
        "english",
        "phones train {corpus} --language en --epochs 1 -o {out}.model",
        "train_phones(corpus, language='en', epochs=1)",
    ),
    "articulation train": (
        "english",
        "articulation train {corpus} --language en -o {out}.model",
        "train_articulation(corpus, language='en', output=str(model))",
    ),
    "articulation decode": (
        "english",
        "articulation decode {corpus} --model {model} -o {out}",
        "decode_articulation(corpus, model=model, output=out)",
    ),
    "articulation stats": (
        "english",
        "articulation stats {corpus} --model {model} -o {out}",
        "articulation_stats(corpus, model=model, output=out)",
    ),
    "articulation compare": (
        "english",
        "articulation compare {corpus} --language en -o {out}",
        "compare_articulation(corpus, language='en', output=out)",
    ),
}
CORPORA = {
    "languages": ("commonvoice/others.csv", "language=cs,ru,sv", 28),
    "swedish": ("commonvoice/others.csv", "language=sv", 10),
    "english": ("librispeech/manifest.csv", "split=test", 8),
    "tones": ("cantonese/manifest.csv", None, 100),
}


def manifest(folder, name, times):
    """A manifest with `times` the usual number of rows, or with one."""
    path, where, usual = CORPORA[name]
    corpus = isogloss.Corpus.read(data_path("corpora", path), where=where)
    corpus = corpus.take(np.sort(np.random.default_rng(0).permutation(len(corpus))[: usual * times or 1]))
    corpus.table.assign(path=[segment.path for segment in corpus.segments]).to_csv(folder / "rows.csv", index=False)
    return folder / "rows.csv"


def commands(folder, chosen):
    rows = []
    for job, (name, command, twin) in JOBS.items():
        if chosen and not job.startswith(tuple(chosen)):
            continue
        costs = {}
        for size, times in (("one", 0), ("usual", 1), ("twin", 1), ("large", 10)):
            if size == "one" and any(verb in job for verb in ("train", "evaluate", "compare")):
                continue
            values = {"corpus": manifest(folder, name, times), "out": Path(tempfile.mkdtemp(dir=folder), "out")}
            values |= {"lexicon": data_path("lexicons/sv-accents.tsv"), "model": folder / "articulation.model"}
            values |= {"trained": folder / "languages.model"}
            script = (
                "".join(f"{key} = {str(value)!r}; " for key, value in values.items())
                + f"import isogloss; isogloss.{twin}"
            )
            words = [word.format(**values) for word in command.split()]
            costs[size] = measure([sys.executable, "-c", script] if size == "twin" else [COMMAND, *words])
        growth = f"{costs['large'].cpu / costs['usual'].cpu:.1f}×"
        rows.append(
            (job, CORPORA[name][2], *(costs.get(size, "") for size in ("one", "usual", "twin", "large")), growth)
        )
        print(rows[-1], file=sys.stderr, flush=True)
    print_table(("CPU s / wall s / peak MB", "rows", "one clip", "the rows", "in Python", "ten times", "growth"), rows)


def cores(folder):
    arguments = [COMMAND, "identify", str(manifest(folder, "languages", 5)), "--jobs"]
    one, two = (measure([*arguments, jobs]).wall for jobs in "12")
    print_table(
        ("`identify`, 140 clips", "wall s"), [("one core", f"{one:.1f}"), ("two", f"{two:.1f} ({one / two:.2f}×)")]
    )


def long_recordings(folder):
    """Russian clips, end to end and round again, as 8 kHz WAV."""
    corpus = isogloss.Corpus.read(data_path("corpora/commonvoice/others.csv"), where="language=ru")
    minutes = np.resize(
        np.concatenate([load(segment).resampled(8000).samples for segment in corpus.segments]), 300 * 8000
    )
    rows = []
    for repeats, name in ((1, "5 minutes"), (60, "5 hours")):
        with wave.open(str(folder / "tape.wav"), "wb") as tape:
            tape.setparams((1, 2, 8000, 0, "NONE", ""))
            for _ in range(repeats):
                tape.writeframes((minutes.clip(-1, 1) * 32767).astype(np.int16).tobytes())
        arguments = [COMMAND, "identify", str(folder / "tape.wav")]
        rows.append((name, measure(arguments), measure([*arguments, "--timeline", "--model", "whisper-tiny"])))
    print_table(("CPU s / wall s / peak MB", "`identify`", "`--timeline`, whisper-tiny"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["commands", "cores", "long"])
    parser.add_argument("--only", action="append", help="the start of a job's name")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts = {"commands": lambda folder: commands(folder, options.only), "cores": cores, "long": long_recordings}
        for part in options.parts:
            parts[part](Path(scratch))
