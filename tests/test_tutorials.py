"""The commands of each study's tutorial, read from its page and run on a few real recordings."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import isogloss
from isogloss.corpus.decoding import load
from isogloss.corpus.wav import write_wav
from isogloss.systems.registry import PRESETS

ROOT = Path(__file__).parent.parent


def rows(data, manifest, **where):
    corpus = isogloss.Corpus.read(data / "corpora" / manifest, where=where)
    return corpus.table.assign(path=[segment.path for segment in corpus.segments])


def accent(data):
    for row in rows(data, "saa/us-mandarin.csv").groupby("accent").head(3).itertuples():
        folder = Path("voices", row.accent, row.speaker)
        folder.mkdir(parents=True)
        shutil.copy(row.path, folder / "reading.opus")
        (folder / "reading.txt").write_text(row.text)
    write_wav("new.wav", load(isogloss.Corpus.read(data / "corpora/saa/manifest.csv").segments[0]).cut(0, 6))
    return ["results/report.html", "why/new.evidence.png", "vowels.csv"]


def tone(data):
    corpus = rows(data, "commonvoice/others.csv", language="sv")
    corpus.to_csv("corpus.csv", index=False)
    pd.DataFrame({"speaker": corpus.speaker.unique(), "region": "Stockholm"}).to_csv("speakers.csv", index=False)
    shutil.copy(data / "lexicons/sv-accents.tsv", ".")
    for name in ("citation-forms.csv", "new-tokens.csv"):
        rows(data, "swedish-words/manifest.csv").head(6).to_csv(name, index=False)
    return ["study/report.html", "lstm/report.html", "contours.csv", "tones.model"]


def phonotactic(data):
    corpus = rows(data, "commonvoice/others.csv", language=["cs", "ja"]).drop_duplicates("speaker").groupby("language")
    corpus.head(6).to_csv("corpus.csv", index=False)
    Path("recordings").mkdir()
    shutil.copy(corpus.tail(1).path.iloc[0], "recordings")
    return ["report/report.html", "arpa"]


def articulation(data):
    corpus = rows(data, "librispeech/manifest.csv").drop_duplicates("speaker").rename(columns={"gender": "accent"})
    corpus = corpus[corpus.duration.astype(float) < 6].groupby("accent").head(4)
    corpus.to_csv("corpus.csv", index=False)
    corpus.head(1).to_csv("test.csv", index=False)
    Path("sentences.txt").write_text("\n".join(corpus.text))
    shutil.copy(ROOT / "src/isogloss/phonetics/articulation/tables/place-manner.csv", "mine.csv")
    return ["overlaps/overlaps.csv", "overlaps/report.html", "results/report.html"]


@pytest.mark.parametrize("prepare", [accent, tone, phonotactic, articulation])
def test_the_tutorial_runs_as_written(prepare, data, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(PRESETS, "accent", ("embedding:encoder=whisper-tiny",))
    monkeypatch.setattr("isogloss.study.statistics.permutation._WINDOW_BUDGET", 0)
    outputs = prepare(data)
    page = (ROOT / "docs" / f"{prepare.__name__}.md").read_text()
    lines = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).replace("\\\n", "").splitlines()
    for line in (line for line in lines if line.startswith("isogloss ")):
        status, _, errors = run(*shlex.split(line, comments=True)[1:])
        # Status 1 is a row that could not be used, as among any real recordings.
        assert status in (0, 1), f"{line}: {errors}"
    assert [name for name in outputs if not Path(name).exists()] == []
