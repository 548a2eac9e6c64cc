"""Rebuild a shipped phone recogniser. The model cards in docs/ give the command for each."""

import argparse
import csv
import logging
import re
from pathlib import Path

from isogloss.corpus.segment import Segment
from isogloss.phonetics import espeak
from isogloss.phonetics.recogniser import Recogniser
from isogloss.phonetics.recogniser.training import train_recogniser
from isogloss.phonetics.transcript import Pronouncer
from isogloss.runtime.errors import RowError


def rows_of(manifest):
    with manifest.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def transcribed(path, text, pronouncer, speaker=None):
    """The recording with its words, or nothing if they cannot be pronounced."""
    try:
        return [(Segment(path, path.name, speaker=speaker), pronouncer.words(text))]
    except RowError:
        return []


def librispeech(options):
    folder, english = options.corpora / "librispeech", Pronouncer.create("en-us", options.cmudict)
    for row in rows_of(folder / "manifest.csv"):
        if row["split"] == "train":
            yield from transcribed(folder / row["path"], row["text"], english, row["speaker"])


def festvox(options):
    (prompts,) = options.festvox.rglob("txt.done.data")
    russian = Pronouncer.create("ru")
    for name, text in re.findall(r'\( (\w+) "(.*)" \)', prompts.read_text(encoding="utf-8")):
        yield from transcribed(prompts.parents[1] / "wav" / f"{name}.wav", text.replace("+", ""), russian)


def common_voice(options):
    """The languages that eSpeak NG speaks, without the speakers on whom language identification is tested."""
    folder = options.corpora / "commonvoice"
    tested = {row["speaker"] for row in rows_of(folder / "targets.csv")}
    for row in rows_of(folder / "others.csv"):
        if espeak.speaks(row["language"]) and row["speaker"] not in tested:
            yield from transcribed(
                folder / row["path"], row["text"], Pronouncer.create(row["language"]), row["speaker"]
            )


RECIPES = {
    "multi": ((librispeech, festvox, common_voice), {"epochs": 3, "most_phones": 72}),
    "en": ((librispeech,), {"epochs": 8}),
    "ru": ((festvox,), {"epochs": 1, "start": "multi"}),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=RECIPES)
    parser.add_argument("--corpora", type=Path, help="the folder that holds librispeech/ and commonvoice/")
    parser.add_argument("--cmudict", type=Path, help="cmudict.dict, with stress")
    parser.add_argument("--festvox", type=Path, help="Debian's festvox-ru, unpacked")
    parser.add_argument("--output", "-o", type=Path, required=True)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    sources, settings = RECIPES[options.name]
    if "start" in settings:
        settings = settings | {"start": Recogniser.load(settings["start"])}
    trained = train_recogniser([row for source in sources for row in source(options)], hold_out=0.03, **settings)
    trained.recogniser.save(options.output)
    print(trained.errors, f"{len(trained.skipped)} rows skipped", *trained.recogniser.network.history, sep="\n")


if __name__ == "__main__":
    main()
