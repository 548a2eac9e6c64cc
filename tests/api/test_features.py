import numpy as np
import pandas as pd
import parselmouth
import pytest
from typer.testing import CliRunner

from isogloss import Corpus, IsoglossError, export_features
from isogloss.cli.app import app
from isogloss.corpus.audio import Audio
from isogloss.corpus.wav import write_wav


@pytest.fixture
def manifest(tmp_path):
    """One second at 22,050 Hz, with a buzz from 0.5 s on; two rows of it, and a row with no file."""
    times = np.arange(22_050) / 22_050
    buzz = sum(np.sin(2 * np.pi * 200 * harmonic * times) / harmonic for harmonic in range(1, 6))
    write_wav(tmp_path / "a.wav", Audio((0.2 * buzz * (times > 0.5)).astype(np.float32), 22_050))
    (tmp_path / "rows.csv").write_text(
        "path,speaker,start,end\na.wav,=1+1,,\ngone.wav,b,,\na.wav,Åsa,0.25,0.75\n", "utf-8"
    )
    return tmp_path / "rows.csv"


@pytest.mark.parametrize(("kind", "column", "width"), [("mfcc", "c0", 13), ("fbank", "mel3", 32)])
def test_times_count_from_the_recordings_start(manifest, kind, column, width):
    tables = dict(export_features(manifest, kind, jobs=1))
    assert [table.shape for table in tables.values()] == [(100, 1 + width), (50, 1 + width)]
    for table in tables.values():
        onset = table["time"][table[column] > table[column].min() + 5].min()
        assert onset == pytest.approx(0.5, abs=0.016)


def test_every_format_holds_the_same_values_and_the_failure(manifest, tmp_path):
    for name in ("out.csv", "out.TSV", "out.npz"):
        result = export_features(manifest, "mfcc", output=tmp_path / name, sdc="2-1-3-2", cepstra=3, jobs=1)
    names = ["c0", "c1", "c2", "c0_sdc1", "c1_sdc1", "c0_sdc2", "c1_sdc2"]
    text, arrays = pd.read_csv(tmp_path / "out.csv"), np.load(tmp_path / "out.npz")
    np.testing.assert_array_equal(text[names][:-1].astype("f4"), result.table[names])
    np.testing.assert_array_equal(np.vstack([arrays["values_0"], arrays["values_2"]]), result.table[names])
    assert arrays["columns"].tolist() == names
    assert arrays["time_2"][0] == text["time"][100] == 0.255
    assert text["speaker"].unique().tolist() == ["'=1+1", "Åsa", "b"]
    assert text["error"].iloc[-1] == arrays["error"][1] != ""
    praat = parselmouth.praat.call("Read Table from tab-separated file", str(tmp_path / "out.TSV"))
    assert parselmouth.praat.call(praat, "Get number of rows") == 151
    assert float(parselmouth.praat.call(praat, "Get value", 120, "c1")) == pytest.approx(text["c1"][119])


@pytest.mark.parametrize("kind", ["pitch", "contour"])
def test_the_command_exports_pitch_and_exits_with_1_for_a_broken_row(manifest, tmp_path, kind):
    output = tmp_path / "f0.npz"
    result = CliRunner().invoke(app, ["features", str(manifest), "--kind", kind, "-o", str(output), "--jobs", "1"])
    assert result.exit_code == 1
    assert "gone.wav" in result.output
    arrays = np.load(output)
    assert np.nanmedian(arrays["values_2"][:, arrays["columns"] == "f0"]) == pytest.approx(200, abs=2)


def test_nothing_is_written_if_every_row_fails(manifest, tmp_path):
    result = export_features(manifest, "sdc", output=tmp_path / "out.csv", where=["speaker=b"], jobs=1)
    assert result.table.empty
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("kind", "output", "options", "message"),
    [
        ("mfcc", "rows.csv", {}, "overwritten"),
        ("mfcc", "out.xlsx", {}, "end its name in"),
        ("plp", "out.csv", {}, "choose from"),
        ("pitch", "out.csv", {"band": "wide"}, "does not apply"),
    ],
)
def test_a_bad_request_is_refused(manifest, tmp_path, kind, output, options, message):
    with pytest.raises(IsoglossError, match=message):
        export_features(manifest, kind, output=tmp_path / output, **options)


def test_sdc_of_real_speech(data):
    table = export_features(data / "corpora/saa/manifest.csv", "sdc", where=["speaker=saa0012"], jobs=1).table
    assert table.filter(regex=r"^c\d").shape[1] == 56
    assert table["time"].is_monotonic_increasing
    assert table["time"].diff().max() > 0.1  # Pauses are left out.
    np.testing.assert_allclose(table["c1"].agg(["mean", "std"]), [0, 1], atol=1e-3)


@pytest.mark.parametrize(
    ("kind", "options", "column"), [("vowels", {}, "f1"), ("embedding", {"encoder": "whisper-tiny"}, "e384")]
)
def test_vowels_and_embeddings_of_real_speech(data, tmp_path, kind, options, column):
    sentence = Corpus.read(data / "corpora/emu-ae/manifest.csv").take([0])
    table = export_features(sentence, kind, output=tmp_path / "out.npz", jobs=1, **options).table
    arrays = np.load(tmp_path / "out.npz")
    assert table["time"].between(0.1, 2.9).all()
    np.testing.assert_allclose(
        arrays["values_0"][:, arrays["columns"].tolist().index(column)], table[column], rtol=1e-6
    )
    assert table[column].notna().any()
