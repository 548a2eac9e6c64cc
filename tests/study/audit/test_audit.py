"""The audit finds what was planted, and nothing else."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact, mannwhitneyu
from typer.testing import CliRunner

import isogloss
from isogloss.cli.app import app
from isogloss.corpus import decoding
from isogloss.corpus.audio import Audio
from isogloss.corpus.corpus import Corpus
from isogloss.study.audit import confounds, screen
from isogloss.study.audit.contrasts import _chance, contrasts
from isogloss.study.audit.people import speaker_key, speakers_cross_labels
from isogloss.study.audit.profile import profile_rows
from tests.corpus.media import RATE, babble, encode

SPEAKERS = 12
RANDOM = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def one_job():
    with isogloss.using(1):
        yield


@pytest.fixture(scope="module")
def voices():
    return [babble(2 + 0.05 * number, seed=number) for number in range(SPEAKERS)]


def table_of(folder, voices, change=lambda samples: samples):
    """Two towns of six speakers. `change` alters the recordings of the second."""
    paths = [encode(folder / f"{n}.wav", change(voice) if n % 2 else voice) for n, voice in enumerate(voices)]
    return pd.DataFrame({"path": paths, "speaker": [f"s{n}" for n in range(SPEAKERS)], "town": ["Lund", "Ystad"] * 6})


@pytest.fixture(scope="module")
def clean(tmp_path_factory, voices):
    return table_of(tmp_path_factory.mktemp("clean"), voices)


def audit_of(table):
    return screen(Corpus.read(table), "town")


def found(audit):
    return {(finding.check, finding.rows) for finding in audit.findings}


def with_rows(table, *paths):
    extra = pd.DataFrame({"path": paths, "speaker": [f"x{n}" for n in range(len(paths))], "town": "Lund"})
    return pd.concat([table, extra])


def test_a_clean_corpus_is_quiet_and_is_decoded_once(clean, monkeypatch):
    table = clean.assign(sex=list("ffmm" * 3), age=range(20, 32), text=list("abcdefghijkl"))
    assert audit_of(table).summary == "Checked 12 rows: found nothing wrong."
    monkeypatch.delattr(decoding, "load_all")
    assert not audit_of(table).findings


def test_bad_files(clean, tmp_path):
    (tmp_path / "empty.wav").touch()
    silent = encode(tmp_path / "silent.wav", np.full(RATE, 0.01))
    clipped = encode(tmp_path / "clipped.flac", 0.3 * np.clip(8 * babble(2, seed=50), -1, 1), "flac")
    quiet = encode(tmp_path / "quiet.wav", babble(2, seed=51) / 300)
    audit = audit_of(with_rows(clean, tmp_path / "empty.wav", tmp_path / "gone.wav", silent, clipped, quiet))
    assert found(audit) == {("unreadable", (12,)), ("unreadable", (13,)), ("silent", (14,)), ("clipped", (15,))}


def test_copies_are_found_and_kept_in_one_fold(clean, voices, tmp_path):
    copies = [
        shutil.copy(clean["path"][0], tmp_path),
        encode(tmp_path / "a.mp3", Audio(voices[2] / 2, RATE).resampled(22_050).samples, "libmp3lame", 22_050),
        encode(tmp_path / "b.wav", Audio(voices[4], RATE).resampled(8000).samples, "pcm_mulaw", 8000),
        encode(tmp_path / "c.opus", voices[5][3000:], "libopus"),
    ]
    corpus = Corpus.read(with_rows(clean, *copies))
    audit = screen(corpus, "town")
    assert audit.together == [[0, 12], [2, 13], [4, 14], [5, 15]]
    assert found(audit) == {("duplicate", (0, 12, 2, 13, 4, 14)), ("duplicate", (5, 15))}


def test_real_takes_of_one_syllable_are_not_copies(data):
    corpus = Corpus.read(data / "corpora/mandarin", where=["speaker=swac1", "text=nou,mou,zhan,zan"])
    assert screen(corpus, "tone").together == []


def test_tones_are_no_conflict_where_most_speakers_have_one_token():
    speakers = pd.Series([*"aabbccddee", *"fghijklmnop"])
    assert speakers_cross_labels(speakers, pd.Series([*"1212121211", *"1" * 11]))
    assert not speakers_cross_labels(speakers[8:], pd.Series([*"1212121212", *"1" * 11])[8:])


def test_speakers_and_labels(clean):
    table = clean.assign(speaker=["Eva Öberg", "s1", "oberg, eva", "s3", "s4", "s4", *clean["speaker"][6:]])
    table.loc[10, "town"], table.loc[11, "town"] = "lund", ""
    audit = audit_of(table)
    assert found(audit) == {
        ("spelling", (0, 2)),
        ("spelling", (0, 2, 4, 6, 8, 10)),
        ("conflict", (4, 5)),
        ("no-label", (11,)),
        ("small-class", ()),
    }
    assert audit.together == [[0, 2]]


def test_which_names_are_one_speaker():
    assert len(set(map(speaker_key, ["S01", "s1", "s_001", "S 1"]))) == 1
    assert len(set(map(speaker_key, ["s1_1", "s11", "s10", "s1", "1s", "王", "李", "?", "-", "_"]))) == 10


def narrowed(samples):
    return Audio(samples, RATE).resampled(4000).resampled(RATE).samples


@pytest.mark.parametrize(
    ("measure", "change"),
    [
        ("Duration", lambda samples: np.tile(samples, 2)),
        ("Bandwidth", narrowed),
        ("Noise floor", lambda samples: samples + RANDOM.normal(0, 0.005, len(samples))),
        ("Loudness", lambda samples: samples / 4),
    ],
)
def test_a_way_of_recording_that_predicts_the_label(tmp_path, voices, measure, change):
    sentences = [finding.sentence for finding in audit_of(table_of(tmp_path, voices, change)).findings]
    assert any(sentence.startswith(f"{measure} alone predicts town (AUC 1.00)") for sentence in sentences)


def test_hum_in_the_pauses_of_one_class(tmp_path, voices):
    def pause_findings(hum):
        def padded(number, voice):
            samples = np.r_[RANDOM.normal(0, 3e-4, RATE // 2), voice]
            return samples + number % 2 * hum * np.sin(2 * np.pi * 50 * np.arange(len(samples)) / RATE)

        corpus = Corpus.read(table_of(tmp_path, [padded(*pair) for pair in enumerate(voices)]))
        design = confounds.Design("town", corpus.column("town"), corpus.column("speaker"))
        speech = dict.fromkeys(range(SPEAKERS), ((0.5, 4.0),))
        return list(confounds.report_pauses(design, profile_rows(corpus.segments)[0], speech))

    assert not pause_findings(0)
    assert "those of 'Lund' at 20–80 Hz" in pause_findings(3e-4)[0].sentence


def column_findings(speakers, rows_each=1, **columns):
    table = pd.DataFrame({"speaker": range(speakers), "town": np.arange(speakers) % 2, **columns}).astype(str)
    table = table.loc[table.index.repeat(rows_each)].reset_index(drop=True)
    return [
        f.sentence for f in confounds.report_columns(confounds.Design("town", table["town"], table["speaker"]), table)
    ]


def test_other_columns():
    town = np.arange(40) % 2
    interviewer, age, sex = column_findings(
        40, interviewer=np.arange(40) % 4, age=np.arange(40) + 30 * town, sex=town | (np.arange(40) < 4)
    )
    assert "'interviewer' coincides with town" in interviewer
    assert "cannot be told apart" in interviewer
    assert "'age' alone predicts town" in age
    assert "it is '1' for 100% of '1' and 10% of '0'" in sex


def test_many_rows_of_few_speakers_are_no_evidence():
    assert not column_findings(8, rows_each=50, sex=list("fmfmfmmf"), age=[20, 41, 25, 50, 44, 30, 22, 60])


def test_the_tests_agree_with_scipy():
    labels = pd.Series(["a"] * 30 + ["b"] * 20)
    values = pd.Series(RANDOM.normal(size=50) + 1.5 * (labels == "a"))
    (contrast,) = contrasts(values, labels, 0.05)
    expected = mannwhitneyu(values[:30], values[30:], use_continuity=False, method="asymptotic")
    assert (contrast.auc, _chance(contrast)) == pytest.approx((expected.statistic / 600, expected.pvalue))
    (contrast,) = contrasts(pd.Series([1.0] * 25 + [0.0] * 22 + [1.0] * 3), labels, 0.05)
    assert _chance(contrast) == pytest.approx(2 * fisher_exact([[25, 5], [3, 17]], "greater").pvalue)


def test_false_alarms_are_as_rare_as_stated():
    labels = pd.Series(list("abcd") * 4)
    assert sum(bool(contrasts(pd.Series(RANDOM.normal(size=16)), labels, 0.02)) for _ in range(200)) <= 4


def test_duration_gives_away_the_accents_of_saa(data):
    corpus = Corpus.read(data / "corpora/saa/us-mandarin.csv")
    durations = pd.Series([decoding.duration_of(segment) for segment in corpus.segments])
    (contrast,) = contrasts(durations, corpus.column("accent"), 0.005)
    assert (contrast.high, contrast.auc) == ("mandarin", pytest.approx(0.84, abs=0.01))


def test_the_command(clean, tmp_path):
    tone = encode(tmp_path / "tone.wav", 0.2 * np.sin(np.arange(2 * RATE) * 0.17) * np.linspace(0, 1, 2 * RATE))
    manifest, output = tmp_path / "m.csv", tmp_path / "findings.csv"
    with_rows(clean[:2], tone, "=gone.wav").to_csv(manifest, index=False)
    result = CliRunner().invoke(app, ["check", str(manifest), "-o", str(output), "--jobs", "1"])
    assert result.exit_code == 1
    assert result.output.startswith("error    =gone.wav: file not found.")
    written = pd.read_csv(output)
    assert {("unreadable", "'=gone.wav"), ("no-speech", str(tone))} <= set(
        zip(written["check"], written["path"], strict=True)
    )
    with pytest.raises(isogloss.IsoglossError, match="would be overwritten"):
        isogloss.check(manifest, output=manifest)
