import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.corpus import decoding
from isogloss.corpus.audio import Audio
from isogloss.corpus.segment import Segment
from isogloss.corpus.wav import write_wav
from isogloss.features.excerpt import Excerpt
from isogloss.features.speech import detect_speech
from isogloss.features.store import Feature, extract
from isogloss.features.survey import survey
from isogloss.phonetics.espeak import synthesise
from isogloss.runtime.errors import NoSpeechError, RowError
from tests.toys import PEAKS, hum

NOWHERE = Segment(Path(), "")


def test_a_crop_counts_speech_not_pauses():
    excerpt = Excerpt(NOWHERE, ((1.0, 3.0), (10.0, 14.0)))
    assert excerpt.between(0, 3).speech == ((1.0, 3.0), (10.0, 11.0))
    assert excerpt.segment_times(np.array([0.5, 2.5])).tolist() == [1.5, 10.5]


@given(st.lists(st.integers(1, 900), min_size=2, max_size=12), st.integers(1, 9))
def test_windows_hold_all_the_speech_once(steps, length):
    edges = (np.cumsum(steps)[: len(steps) // 2 * 2] / 100).reshape(-1, 2)
    excerpt = Excerpt(NOWHERE, tuple(map(tuple, edges.tolist())))
    windows = excerpt.windows(length)
    assert sum(window.speech_duration for window in windows) == pytest.approx(excerpt.speech_duration)
    assert max(window.speech_duration for window in windows) <= length * 4 / 3 + 0.01
    assert np.all(np.diff([span for window in windows for span in window.speech], axis=0) > 0)


def test_a_changed_file_is_never_served_stale(tmp_path):
    path = tmp_path / "hum.wav"
    write_wav(path, hum(300))
    written = path.stat()
    assert PEAKS.of(Excerpt(Segment(path, "")))["peaks"][0] == 300
    write_wav(path, hum(500))
    os.utime(path, ns=(written.st_atime_ns, written.st_mtime_ns))
    assert PEAKS.of(Excerpt(Segment(path, "")))["peaks"][0] == 500


def test_a_recording_is_decoded_once_for_all_its_segments_and_features(tmp_path, monkeypatch):
    write_wav(tmp_path / "long.wav", hum(310, seconds=3))
    opened, open_recording = [], decoding.open_recording
    monkeypatch.setattr(decoding, "open_recording", lambda path: opened.append(path) or open_recording(path))
    features = [PEAKS, Feature(lambda audio: {"length": np.array(audio.duration)})]
    excerpts = [Excerpt(Segment(tmp_path / "long.wav", "", start, start + 0.5)) for start in (2, 0, 1, 9)]
    assert list(extract((features, excerpt) for excerpt in excerpts)) == [3]
    assert features[1].of(excerpts[0])["length"] == 0.5
    assert len(opened) == 1


def test_audio_in_memory_is_heard_once_however_often_its_windows_are_cut():
    heard = []
    feature = Feature(lambda audio: heard.append(audio.duration) or {}, window=1.0, margin=0.1)
    excerpt = Excerpt(NOWHERE, ((0.5, 2.5),), audio=hum(300, seconds=3))
    for part in [*feature.parts(excerpt), *feature.parts(excerpt)]:
        feature.of(part)
    assert heard == pytest.approx([1.1, 1.1])


@pytest.mark.parametrize("kind", [RowError, NoSpeechError])
def test_a_refusal_is_given_again_without_decoding(tmp_path, monkeypatch, kind):
    def refuse(audio):
        raise kind("är för kort")

    write_wav(tmp_path / "hum.wav", hum(330))
    wanted = [([Feature(refuse, revision=kind.__name__)], Excerpt(Segment(tmp_path / "hum.wav", "")))]
    first = extract(wanted)[0]
    monkeypatch.delattr(decoding, "open_recording")
    assert repr(extract(wanted)[0]) == repr(first) == repr(kind("är för kort"))


def test_the_survey_shares_its_decoding(tmp_path, monkeypatch):
    write_wav(tmp_path / "hum.wav", hum(320))
    row = Segment(tmp_path / "hum.wav", "")
    feature = Feature(lambda audio: {"length": np.array(audio.duration)}, scope="row")
    survey([row], also=[feature])
    monkeypatch.delattr(decoding, "open_recording")
    assert feature.of(Excerpt(row))["length"] == hum(320).duration


def test_speech_is_found_at_any_level_in_memory_or_streamed(tmp_path):
    said = synthesise("We walked along the river all morning", "en").resampled(16_000)
    samples = np.pad(said.samples, (31 * 16_000, 32_000))
    ((start, end),) = detect_speech(Audio(samples / 1000, 16_000))
    assert (start, end) == pytest.approx((31, 31 + said.duration), abs=0.45)
    write_wav(tmp_path / "late.wav", Audio(samples, 16_000))
    assert survey([Segment(tmp_path / "late.wav", "")])[0][0] == pytest.approx((start, end), abs=0.07)


def test_times_finer_than_a_millisecond_are_not_taken_for_cuts():
    speech = ((0.5, 1.0004), (2.0006, 3.0), (4.0, 9.0))
    part = Excerpt(Segment(Path("a.wav"), "a"), speech).between(0, 30)
    assert part.widened(0.1).speech == ((0.4, 1.1), (1.901, 3.1), (3.9, 9.1))
