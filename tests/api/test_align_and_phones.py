import shutil

import numpy as np
import pandas as pd
import parselmouth
import pytest
from parselmouth.praat import call
from typer.testing import CliRunner

import isogloss
from isogloss import Audio, Corpus, IsoglossError
from isogloss.cli.app import app
from isogloss.corpus import decoding
from isogloss.corpus.annotation import Annotation, Interval, Tier
from isogloss.corpus.textgrid import read_textgrid, write_textgrid
from isogloss.corpus.wav import write_wav
from isogloss.phonetics.recogniser import Recogniser
from tests.elan import write_elan


@pytest.fixture(scope="module")
def sentences(data):
    return Corpus.read(data / "corpora/emu-ae/manifest.csv")


def labels(path):
    """Each tier's labels, as Praat reads them."""
    grid = parselmouth.read(str(path))
    return {
        call(grid, "Get tier name", tier): [
            text
            for number in range(1, call(grid, "Get number of intervals", tier) + 1)
            if (text := call(grid, "Get label of interval", tier, number))
        ]
        for tier in range(1, call(grid, "Get number of tiers") + 1)
    }


@pytest.fixture
def folder(sentences, tmp_path):
    (tmp_path / "in/ann").mkdir(parents=True)
    shutil.copy(sentences.segments[5].path, tmp_path / "in/ann/bets.opus")
    (tmp_path / "in/ann/bets.lab").write_text("I’ll hedge my bets, [coughs] and take NO risks!", encoding="utf-8")
    return tmp_path / "in"


def test_every_recording_gets_a_row_and_the_status_says_that_some_failed(folder, tmp_path):
    shutil.copy(folder / "ann/bets.opus", folder / "ann/untranscribed.opus")
    (folder / "ann/broken.wav").write_text("no audio")
    (folder / "ann/broken.lab").write_text("hello")
    assert CliRunner().invoke(app, ["align", str(folder), "-o", str(tmp_path / "out")]).exit_code == 1
    errors = pd.read_csv(tmp_path / "out/recordings.csv", index_col="path")["error"]
    assert errors.isna().to_dict() == {"ann/bets.opus": True, "ann/broken.wav": False, "ann/untranscribed.opus": False}
    tiers = labels(tmp_path / "out/ann/bets.TextGrid")
    assert list(tiers) == ["words", "phones"]
    assert tiers["words"] == ["I'll", "hedge", "my", "bets", "and", "take", "NO", "risks"]
    assert tiers["phones"][:5] == ["aɪ", "l", "h", "ɛ", "dʒ"]


def test_the_guessed_words_once_corrected_are_a_lexicon(folder, tmp_path):
    isogloss.align(folder, output=tmp_path / "out")
    guessed = tmp_path / "out/guessed.csv"
    with pytest.raises(IsoglossError, match="overwritten"):
        isogloss.align(folder, lexicon=guessed, output=tmp_path / "out")
    (tmp_path / "mine.csv").write_text(guessed.read_text("utf-8").replace("h ɛ dʒ", "h e dʒ"), "utf-8")
    again = isogloss.align(folder, lexicon=tmp_path / "mine.csv")
    assert again.guessed.empty
    assert again.words["phones"][1] == "h e dʒ"


def test_only_our_own_untouched_textgrids_are_replaced_unasked(folder, tmp_path):
    grid = tmp_path / "out/ann/bets.TextGrid"
    isogloss.align(folder, output=tmp_path / "out")
    isogloss.align(folder, output=tmp_path / "out")
    grid.write_text(grid.read_text("utf-8").replace("hedge", "edge"), "utf-8")
    with pytest.raises(IsoglossError, match="--overwrite"):
        isogloss.align(folder, output=tmp_path / "out")
    assert "edge" in labels(grid)["words"]
    isogloss.align(folder, output=tmp_path / "out", overwrite=True)
    shutil.copy(grid, folder / "ann")
    with pytest.raises(IsoglossError, match="one of the inputs"):
        isogloss.align(folder, output=folder, overwrite=True)


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf"])
def test_an_interview_keeps_its_tiers_and_gains_a_pair_for_each_speaker(sentences, tmp_path, suffix):
    rows = sentences.segments[:3]
    heard = [decoding.load(row).resampled(16_000).samples[:44_000] for row in rows]
    write_wav(tmp_path / "talk.wav", Audio(np.concatenate(heard), 16_000))
    turns = [Interval(2.75 * at, 2.75 * (at + 1), f"{row.text} (sighs)") for at, row in enumerate(rows)]
    tiers = (
        Tier("Ann", (turns[0], turns[2])),
        Tier("Bo", (Interval(1, 2, "[laughs]"), turns[1])),
        Tier("notes", (Interval(0, 1, "door"),)),
    )
    (write_elan if suffix == ".eaf" else write_textgrid)(tmp_path / f"talk{suffix}", Annotation(tiers, 8.25))
    result = isogloss.align(tmp_path, output=tmp_path / "out")
    assert not result.recordings["error"].any()
    found = labels(tmp_path / "out/talk.TextGrid")
    assert list(found) == ["Ann", "Bo", "notes", "Ann - words", "Ann - phones", "Bo - words", "Bo - phones"]
    assert found["Bo - words"] == rows[1].text.split()
    assert result.words.set_index("word")["start"]["futile"] == pytest.approx(2.75 + 0.57, abs=0.05)


def test_overlapping_rows_and_a_users_own_words_tier_lose_nothing(folder, tmp_path):
    write_textgrid(folder / "ann/bets.TextGrid", Annotation((Tier("words", (Interval(0, 1, "mine"),)),), 2.8))
    table = pd.DataFrame({"path": str(folder / "ann/bets.opus"), "start": ["0", "0.1"], "text": "I'll hedge my bets"})
    isogloss.align(table, output=tmp_path / "out")
    found = labels(tmp_path / "out/bets.TextGrid")
    assert found["words"] == ["mine"]
    assert found["speaker - words"] == found["speaker 2 - words"] == ["I'll", "hedge", "my", "bets"]


def test_a_trained_recogniser_decodes_to_textgrids_and_lattices(sentences, tmp_path):
    trained = isogloss.train_phones(sentences, language="en", start_from="en", epochs=12, output=tmp_path / "mine")
    assert (trained.errors.unit, trained.errors.units) == ("row", 1)
    assert Recogniser.load(tmp_path / "mine").digest == trained.recogniser.digest
    decoded = isogloss.decode_phones(sentences.take([0]), recogniser=tmp_path / "mine", output=tmp_path / "out")
    grid = read_textgrid(tmp_path / "out/audio/msajc003.TextGrid")
    assert [interval.text for interval in grid.tiers[1].intervals if interval.text] == list(decoded.phones["phone"])
    assert "s" in list(decoded.phones.query("start < 0.53 < end")["phone"])
    arcs = pd.read_csv(tmp_path / "out/audio/msajc003.lattice.csv").query("start <= 0.53 < end")
    assert arcs["posterior"].sum() == pytest.approx(1, abs=1e-3)
