import csv
import io
import json
import os
import signal
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import isogloss
from isogloss.corpus.audio import Audio
from isogloss.corpus.textgrid import read_textgrid
from isogloss.corpus.wav import write_wav
from isogloss.features.augment import mu_law
from isogloss.phonetics.espeak import synthesise
from isogloss.study import identification, listening

RATE = 16_000
ENGLISH = "I think that we should walk to the station, because the weather is very nice this morning."


@pytest.fixture(scope="module")
def tiny():
    return isogloss.load("whisper-tiny")


@pytest.fixture(scope="module")
def english():
    return synthesise(ENGLISH, "en").resampled(RATE)


@pytest.fixture(scope="module")
def real(data):
    """About 20 s of each of two languages."""
    from isogloss.corpus.decoding import load

    corpus = isogloss.Corpus.read(data / "corpora/commonvoice/targets.csv")
    rows = {language: corpus.where({"language": language}).segments[:5] for language in ("de", "fr")}
    return {name: np.concatenate([load(row).resampled(RATE).samples for row in own]) for name, own in rows.items()}


def test_every_input_gets_a_row_and_a_broken_one_names_its_cause(run, tmp_path, english):
    write_wav(tmp_path / "=good.wav", english)
    write_wav(tmp_path / "quiet.wav", Audio(np.zeros(RATE, "f4"), RATE))
    (tmp_path / "broken.wav").write_text("not audio")
    status, out, _ = run("identify", tmp_path, tmp_path / "gone.wav", "--model", "whisper-tiny", "--format", "csv")
    assert out.startswith("path,channel,start,end,label,best,probability,error\n")
    good, broken, quiet, gone = csv.DictReader(io.StringIO(out))
    assert (status, good["label"], quiet["label"], quiet["best"]) == (1, "en", "no-speech", "")
    assert float(good["end"]) == pytest.approx(english.duration, abs=0.01)
    assert "cannot be decoded" in broken["error"]
    assert gone["error"] == "file not found"


@pytest.mark.parametrize(
    "arguments",
    [
        ("identify", "gone", "--model", "whisper-tiny"),
        ("identify", "a.wav", "--model", "gone.model"),
        ("identify", "a.wav", "--model", "whisper-tiny", "--among", "en,klingon"),
        ("evaluate", "gone.csv", "--label", "x", "-o", "out"),
    ],
)
def test_what_is_missing_gets_one_sentence_and_status_2(run, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    status, _, error = run(*arguments)
    assert (status, error.count("\n")) == (2, 1)
    assert not list(tmp_path.iterdir())


def test_silence_tones_and_noise_are_no_speech(tiny):
    times = np.arange(5 * RATE) / RATE
    ring = (np.sin(2 * np.pi * 440 * times) + np.sin(2 * np.pi * 480 * times)) * (times % 2 < 1) / 4
    sounds = [0 * times, ring, np.sin(2 * np.pi * 50 * times), np.random.default_rng(0).normal(0, 0.1, len(times)), []]
    assert set(tiny.identify([Audio(np.array(sound, "f4"), RATE) for sound in sounds]).label) == {"no-speech"}


def test_the_level_and_the_company_do_not_matter(tiny, english):
    loud, quiet = tiny.identify([english, Audio(english.samples / 128, RATE)], jobs=2).probability
    assert quiet == pytest.approx(loud, abs=1e-3)
    assert tiny.identify(english, jobs=1).probability[0] == pytest.approx(loud, abs=1e-3)


def test_among_calls_another_language_unknown(tiny, real):
    answers = tiny.identify([Audio(real["de"], RATE), Audio(real["fr"], RATE)], among="de,en")
    assert list(answers.label) == ["de", "unknown"]
    assert set(answers.probabilities[1]) == {"de", "en"}


def test_a_long_recording_is_sampled_throughout_and_only_until_settled(tiny, real, tmp_path):
    write_wav(tmp_path / "tape.wav", Audio(np.concatenate([real["fr"], real["fr"], *[real["de"]] * 12]), RATE))
    answer = tiny.identify(tmp_path / "tape.wav").iloc[0]
    assert answer.label == "de"
    assert answer.end > listening.LONGEST_HEARD_WHOLE > answer.speech_seconds


def test_each_stretch_of_a_timeline_has_its_language(run, real, tmp_path):
    write_wav(tmp_path / "tape.wav", Audio(np.concatenate([real["de"], np.zeros(6 * RATE, "f4"), real["fr"]]), RATE))
    status, *_ = run(
        "identify", tmp_path / "tape.wav", "--model", "whisper-tiny", "--timeline", "-o", tmp_path / "t.csv"
    )
    rows = list(csv.DictReader(io.StringIO((tmp_path / "t.csv").read_text())))
    assert status == 0
    assert all(row["end"] == after["start"] for row, after in pairwise(rows))
    switch = len(real["de"]) / RATE + 3
    assert {row["label"] for row in rows if float(row["end"]) < switch} - {"no-speech"} == {"de"}
    assert {row["label"] for row in rows if float(row["start"]) > switch} - {"no-speech"} == {"fr"}
    (tier,) = read_textgrid(tmp_path / "t-timeline/tape.timeline.TextGrid").tiers
    assert [interval.text for interval in tier.intervals] == [row["label"] for row in rows]


def test_an_interrupted_run_leaves_no_output_and_resumes(tiny, english, tmp_path, monkeypatch):
    for name in "abc":
        write_wav(tmp_path / "in" / f"{name}.wav", english.cut(0, 2))
    heard = []

    def hear(model, segment, audio):
        heard.append(segment.path.stem)
        if len(heard) == 3:
            raise KeyboardInterrupt
        return listening.hear_audio(model, segment, audio)

    monkeypatch.setattr(identification, "hear_audio", hear)
    with pytest.raises(KeyboardInterrupt):
        tiny.identify(tmp_path / "in", output=tmp_path / "out.csv", jobs=1)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
    tiny.identify(tmp_path / "in", output=tmp_path / "out.csv", jobs=1)
    assert heard == ["a", "b", "c", "c"]
    assert (tmp_path / "out.csv").read_text().count("\n") == 4


def test_ctrl_c_amid_the_workers_is_a_quiet_exit(english, tmp_path):
    write_wav(tmp_path / "one.wav", english)
    for number in range(500):
        (tmp_path / f"{number}.wav").symlink_to(tmp_path / "one.wav")
    script = "import signal; signal.signal(2, signal.default_int_handler); from isogloss.cli.app import main; main()"
    arguments = ["identify", tmp_path, "--model", "whisper-tiny", "--jobs", "2", "-o", tmp_path / "out/answers.csv"]
    journals = Path(os.environ["ISOGLOSS_CACHE"], "journals")
    earlier = set(journals.glob("*"))
    with subprocess.Popen([sys.executable, "-c", script, *arguments], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(map(os.path.getsize, set(journals.glob("[!.]*")) - earlier)):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        errors = process.communicate()[1]
    assert (process.returncode, errors.replace("Preparing the encoder. This happens once.", "").strip()) == (130, "")
    assert not (tmp_path / "out").exists()


def test_a_stream_answers_each_second_whatever_the_chunks(tiny, english):
    def updates(size):
        stream = tiny.stream(RATE, confidence=0.999999)
        samples = np.pad(english.samples, (RATE, 0))[: 4 * RATE]
        return [
            update for start in range(0, len(samples), size) for update in stream.feed(samples[start : start + size])
        ]

    assert updates(317) == updates(10**6)
    assert [(update.end, update.label == "no-speech") for update in updates(RATE)] == [(1, 1), (2, 0), (3, 0), (4, 0)]


def test_raw_mu_law_on_standard_input_is_decided_early(run, real):
    import av

    narrow = mu_law(Audio(real["de"], RATE).resampled(8000).samples)
    codec = av.CodecContext.create("pcm_mulaw", "w")
    codec.sample_rate, codec.layout, codec.format = 8000, "mono", "s16"
    frame = av.AudioFrame.from_ndarray((narrow[None] * 32767).astype("i2"), "s16", "mono")
    frame.sample_rate = 8000
    line = b"".join(map(bytes, codec.encode(frame)))
    options = ("--model", "whisper-tiny", "--among", "de,en,fr", "--format", "json")
    status, out, _ = run("identify", "-", "--raw", "mulaw", *options, stdin=line)
    *early, last = map(json.loads, out.splitlines())
    assert (status, last["label"], last["final"]) == (0, "de", True)
    assert last["end"] < len(narrow) / 8000 / 2
    assert not any(update["final"] for update in early)


def test_help_and_identify_import_nothing_that_they_do_not_need(tiny, english, tmp_path):
    def imported(*arguments):
        command = [sys.executable, "-X", "importtime", "-c", "from isogloss.cli.app import main; main()", *arguments]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    write_wav(tmp_path / "one.wav", english)
    tiny.identify(english)
    assert "numpy" not in imported("--help")
    heavy = {"torch", "pandas", "scipy", "numba", "sklearn", "matplotlib", "huggingface_hub", "onnx"}
    assert imported("identify", tmp_path / "one.wav", "--model", "whisper-tiny") & (heavy | {"av"}) == {"av"}


def test_the_demo_goes_from_nothing_to_a_report(run, tmp_path):
    status, out, _ = run("demo", "-o", tmp_path)
    results = json.loads((tmp_path / "synthetic-report/results.json").read_text())
    assert status == 0
    assert str(tmp_path / "synthetic-report/report.html") in out
    assert results["overall"]["balanced_accuracy"] > 0.8
    assert isogloss.load(tmp_path / "synthetic.model").identify(tmp_path / "synthetic/es-m1.wav").best[0] == "es"


def test_a_language_that_whisper_lacks_is_added_from_a_few_speakers(tiny, data, real, tmp_path):
    clips = isogloss.Corpus.read(data / "corpora/commonvoice/others.csv", where="language=rw")
    known = clips.column("speaker").isin(clips.column("speaker").unique()[:6])
    isogloss.train(clips.take(known), "language", extend="whisper-tiny", output=tmp_path / "model", report=tmp_path)
    extended = isogloss.load(tmp_path / "model")
    assert extended.classes == [*tiny.classes, "rw"]
    strangers = clips.take(np.flatnonzero(~known)[:20])
    assert (extended.identify(strangers, among="rw,de,fr").best == "rw").mean() > 0.75
    assert extended.identify(strangers).best.mode().tolist() == ["rw"]
    assert extended.identify(Audio(real["de"], RATE)).best[0] == "de"
    assert json.loads((tmp_path / "results.json").read_text())["split"]["folds"] == 5
