"""`identify` beside faster-whisper: CPU time, accuracy and calibration on commonvoice/targets.csv, and start-up."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import isogloss
from benchmarks.harness import cpu_time, data_path, print_table
from benchmarks.peer_audio import decode
from isogloss.features.encoder.weights import find_checkpoint
from isogloss.runtime.cache import cache_folder
from isogloss.study.metrics import calibration_error

PEER_SCRIPT = """
import sys
from faster_whisper import WhisperModel
from benchmarks.peer_audio import decode
print(WhisperModel(sys.argv[1], compute_type="int8").detect_language(decode(sys.argv[2]))[:2])
"""


def peer_folder(name):
    """The same weights in CTranslate2's form."""
    folder = cache_folder() / "peers" / name
    if not (folder / "model.bin").exists():
        from ctranslate2.converters import TransformersConverter

        converter = TransformersConverter(f"openai/{name}", copy_files=["tokenizer.json", "preprocessor_config.json"])
        converter.convert(str(folder), quantization="int8", force=True)
    return str(folder)


def side_by_side(name, corpus):
    """The two take turns on each language's clips, on one core each, so both meet the same load."""
    from faster_whisper import WhisperModel

    ours, theirs = isogloss.load(name), WhisperModel(peer_folder(name), compute_type="int8", cpu_threads=1)
    sides = {
        "isogloss": lambda paths: ours.identify(paths, jobs=1).best.tolist(),
        "faster-whisper, int8": lambda paths: [theirs.detect_language(decode(path))[0] for path in paths],
    }
    seconds, right = dict.fromkeys(sides, 0.0), dict.fromkeys(sides, 0)
    for identify in sides.values():
        identify([str(corpus.segments[0].path)])
    for language in sorted(set(corpus.column("language"))):
        paths = [str(segment.path) for segment in corpus.where({"language": language}).segments]
        for side, identify in sides.items():
            spent, best = cpu_time(identify, paths)
            seconds[side] += spent
            right[side] += best.count(language)
    slowest = max(seconds.values())
    rows = [
        (
            side,
            f"{seconds[side] / len(corpus):.3f}",
            f"{slowest / seconds[side]:.1f}×",
            f"{right[side] / len(corpus):.1%}",
        )
        for side in sides
    ]
    print_table((f"{name}, {len(corpus)} clips", "CPU s a clip", "speed", "right"), rows)


def accuracy(name):
    """Through `evaluate`, whose cache lets both settings share one pass of the encoder."""
    corpus = isogloss.Corpus.read(data_path("corpora/commonvoice/targets.csv"))
    rows = []
    for among in (None, sorted(set(corpus.column("language")))):
        results = isogloss.evaluate(corpus, "language", model=name, among=among)
        trials = results.overall
        error = calibration_error(trials.decisions.probability, trials.right)
        shares = (trials.right.sum() / len(corpus), trials.decisions.unknown.mean(), len(results.skipped) / len(corpus))
        choice = len(among or find_checkpoint(name).languages)
        rows.append((name, choice, *(f"{share:.1%}" for share in shares), f"{error:.3f}"))
    print_table(("model", "languages in question", "`best` right", "unknown", "no-speech", "calibration error"), rows)


def other_speech(name):
    known = find_checkpoint(name).languages
    others = isogloss.Corpus.read(data_path("corpora/commonvoice/others.csv"))
    strange = others.take(~others.column("language").isin(known))
    targets = sorted(set(isogloss.Corpus.read(data_path("corpora/commonvoice/targets.csv")).column("language")))
    accents = isogloss.Corpus.read(data_path("corpora/saa/manifest.csv"))
    accents.table["language"] = "en"

    def trials(corpus, **options):
        return isogloss.evaluate(corpus, "language", model=name, **options).overall

    rows = [
        ("five languages that Whisper lacks, called `unknown`", trials(strange).decisions.unknown.mean()),
        (
            "18 other languages with `--among` the 14, called `unknown`",
            trials(others, among=targets).decisions.unknown.mean(),
        ),
        ("accented English of `saa`, `best` is `en`", trials(accents).right.mean()),
    ]
    print_table((name, "share"), [(what, f"{share:.1%}") for what, share in rows])


def start_up(name, clip):
    command = str(Path(sys.executable).with_name("isogloss"))
    commands = {
        "`isogloss --help`": [command, "--help"],
        "`isogloss identify` on one clip": [command, "identify", clip, "--model", name],
        "a faster-whisper script on that clip": [sys.executable, "-c", PEER_SCRIPT, peer_folder(name), clip],
    }
    times = {what: [] for what in commands}
    for _ in range(3):
        for what, arguments in commands.items():
            start = time.perf_counter()
            subprocess.run(arguments, check=True, capture_output=True)
            times[what].append(time.perf_counter() - start)
    print_table(("from start to exit", "wall s"), [(what, f"{np.median(spent):.2f}") for what, spent in times.items()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["speed", "accuracy", "others", "start-up"])
    parser.add_argument("--model", default="whisper-small")
    parser.add_argument("--clips", type=int, default=20, help="for each language, in the comparison of speed")
    options = parser.parse_args()
    targets = isogloss.Corpus.read(data_path("corpora/commonvoice/targets.csv"))
    sample = targets.take(targets.table.groupby("language").sample(options.clips, random_state=0).index)
    parts = {
        "speed": lambda: side_by_side(options.model, sample),
        "accuracy": lambda: accuracy(options.model),
        "others": lambda: other_speech(options.model),
        "start-up": lambda: start_up(options.model, str(sample.segments[0].path)),
    }
    for part in options.parts:
        parts[part]()
