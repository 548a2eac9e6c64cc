"""The Montreal Forced Aligner, trained by its default recipe on the speech that `en` learned from.

It runs where `mfa` is on the path: `micromamba create -n mfa -c conda-forge montreal-forced-aligner`.
"""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from isogloss.corpus import decoding
from isogloss.corpus.textgrid import read_textgrid
from isogloss.corpus.wav import write_wav
from isogloss.phonetics import arpabet
from isogloss.phonetics.transcript import Pronouncer
from isogloss.runtime.cache import cache_folder
from isogloss.runtime.files import write_text

MODEL = cache_folder() / "peers" / "montreal.zip"
ENGLISH = Pronouncer.create("en")


def recording(folder, row):
    return folder / "corpus" / (row.speaker or "speaker") / f"{row.path.stem}.wav"


def lay_out(rows, folder):
    """Write 16 kHz recordings with transcripts, a folder for each speaker, and a dictionary of their words."""
    for row in rows:
        write_wav(recording(folder, row), decoding.load(row).resampled(16_000))
        write_text(recording(folder, row).with_suffix(".lab"), " ".join(word.text for word in ENGLISH.words(row.text)))
    entries = {
        f"{word.text.lower()}\t{' '.join(map(arpabet.from_ipa, variant.phones))}\n"
        for row in rows
        for word in ENGLISH.words(row.text)
        for variant in word.variants
    }
    write_text(folder / "words.dict", "".join(sorted(entries)))


def command(action, folder, *arguments):
    """The arguments and the environment of a run on one core, which leaves nothing outside `folder`."""
    paths = map(str, (folder / "corpus", folder / "words.dict", *arguments))
    environment = os.environ | {"MFA_ROOT_DIR": str(folder / "mfa")}
    return ["mfa", action, *paths, "--clean", "--quiet", "--num_jobs", "1"], environment


def train(rows):
    """This takes 40 minutes of CPU time, once."""
    if not MODEL.exists():
        with tempfile.TemporaryDirectory() as scratch:
            lay_out(rows, Path(scratch))
            arguments, environment = command("train", Path(scratch), MODEL)
            subprocess.run(arguments, env=environment, check=True)


def word_times(rows, folder):
    """Each row's words' starts and ends, from the TextGrids under `folder`."""
    for row in rows:
        grid = read_textgrid(next(folder.rglob(f"{row.path.stem}.TextGrid")))
        yield np.array([(start, end) for start, end, text in grid.tiers[0].intervals if text])
