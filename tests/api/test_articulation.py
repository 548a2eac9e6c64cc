import pandas as pd
import pytest
from typer.testing import CliRunner

import isogloss
from isogloss.api.articulation import compare_articulation
from isogloss.cli.articulation import app
from isogloss.corpus.textgrid import read_textgrid
from isogloss.corpus.wav import write_wav
from isogloss.phonetics import espeak
from isogloss.runtime.errors import IsoglossError
from isogloss.study import coarticulation

TEXTS = ("ten men pass a den", "a bad dog can tip ten pans", "ten cats beg a man")
FEATURES = ["lips", "tongue_tip", "tongue_body", "velum", "glottis"]


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("speech")
    rows = []
    for voice in ("m1", "m3", "f2", "f4"):
        for number, text in enumerate(TEXTS):
            write_wav(folder / f"{voice}-{number}.wav", espeak.synthesise(f"{text}, {text}", f"en+{voice}"))
            rows.append((f"{voice}-{number}.wav", voice, voice[0], f"{text}, {text}"))
    rows.append(("absent.wav", "m1", "m", "ten"))
    pd.DataFrame(rows, columns=["path", "speaker", "sex", "text"]).to_csv(folder / "manifest.csv", index=False)
    return folder / "manifest.csv"


@pytest.fixture(scope="module")
def model(manifest):
    path = manifest.with_name("model")
    result = CliRunner().invoke(app, ["train", str(manifest), "--language", "en", "--jobs", "1", "-o", str(path)])
    assert (result.exit_code, "Used 12 of 13 rows" in result.output) == (1, True), result.output
    return path


def test_decoding_counts_phone_and_word_errors(manifest, model, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(TEXTS))
    result = isogloss.decode_articulation(manifest, model=model, language_model=tmp_path / "text.txt", output=tmp_path)
    assert result.phone_error < 0.2
    assert result.word_error < 0.2
    assert result.recordings["error"].ne("").sum() == 1
    assert [tier.name for tier in read_textgrid(tmp_path / "m1-0.TextGrid").tiers] == ["words", "phones"]


def test_stats_has_a_row_for_each_phone_feature_and_side(manifest, model, tmp_path):
    result = isogloss.articulation_stats(manifest, model=model, by="sex", where="speaker=m1,f2", output=tmp_path)
    table = pd.read_csv(tmp_path / "overlaps.csv")
    assert ",".join(table.columns[:10]) == "path,speaker,start,end,phone,left,right,feature,side,overlap_ms"
    assert set(table.groupby(["path", "start"]).size()) == {2 * len(FEATURES)}
    assert (table["overlap_ms"] <= 1000 * (table["end"] - table["start"]) + 1e-6).all()
    assert set(result.summary["group"]) == {"m", "f"}
    assert (tmp_path / "report.html").is_file()

    tiers = {tier.name: tier for tier in read_textgrid(tmp_path / "m1-0.TextGrid").tiers}
    assert list(tiers) == ["words", "phones", *FEATURES]
    nasalised = sum(end - start for start, end, text in tiers["velum"].intervals if text == "R(2)")
    rows = table.query("path == 'm1-0.wav' and feature == 'velum' and side == 'right' and right in ['m', 'n']")
    assert 1000 * nasalised == pytest.approx(rows["overlap_ms"].sum())


def test_intervals_resample_speakers_and_controls_stand_apart():
    rows = [
        (f"{speaker}.wav", str(speaker), 0.0, "a", "sil", right, "velum", "right", ms, right == "n", control, "all")
        for speaker in range(12)
        for right, ms, control in [("n", 10 * speaker, None), ("d", 0, 5.0), ("s", 0, 90.0)] * 50
    ]
    columns = "path speaker start phone left right feature side overlap_ms can_spread control_ms group"
    table = coarticulation.with_contexts(pd.DataFrame(rows, columns=columns.split()))
    (case,) = coarticulation.contrasts(table, seed=0).to_dict("records")
    assert (case["ms"], case["control_ms"], case["tokens"], case["resampled"]) == (55, 5, 600, "12 speakers")
    # Twelve speakers with a deviation of 34.5 give a standard error of 10, however many tokens each has.
    assert case["ms_high"] - case["ms_low"] == pytest.approx(2 * 1.96 * 10, rel=0.15)


def test_a_comparison_keeps_speakers_apart(manifest):
    result = compare_articulation(manifest, language="en", features=["gestures"], test="speaker=f4", jobs=1)
    assert list(result.comparison["model"]) == ["gestures", "monophones", "triphones", "triphones with gestures"]
    assert set(result.recordings.dropna(subset="phones")["speaker"]) == {"f4"}
    assert len(result.recordings) == 13
    with pytest.raises(IsoglossError, match="inside and outside"):
        compare_articulation(manifest, language="en", test="path=m1-0.wav")


def test_the_system_is_evaluated_and_explained(manifest):
    results = isogloss.evaluate(manifest, "sex", systems=["articulation"], folds=2, permutations=0, jobs=1)
    assert set(results.exhibit("overlaps")["class"]) == {"m", "f"}


def test_a_drawing_stays_in_its_folder(tmp_path):
    states = isogloss.draw_articulation(["../ten"], language="en", output=tmp_path)
    assert "".join(states.query("unit == 'ɛ'")["state"]) == "ABCDEFG"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["states.csv", "ten.png", "ten.svg"]
