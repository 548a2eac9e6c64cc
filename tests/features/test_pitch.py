import numpy as np
import parselmouth
import pytest

from isogloss.corpus import decoding
from isogloss.corpus.corpus import Corpus
from isogloss.features.pitch import ANY_VOICE, PitchRange, find_range, follow_pitch, pitch_candidates, track_pitch
from tests.voices import RATE, silence, sound, vowel


@pytest.mark.parametrize(("low", "high"), [(70, 110), (180, 300), (400, 600)])
def test_a_glide_is_followed_at_the_right_times(low, high):
    track = track_pitch(sound(silence(0.2), vowel([low, high], 0.5), silence(0.2)))
    inside = (track.times > 0.23) & (track.times < 0.67)
    assert track.f0[inside] == pytest.approx(low * (high / low) ** ((track.times[inside] - 0.2) / 0.5), rel=0.01)
    assert not track.voiced[(track.times < 0.16) | (track.times > 0.74)].any()


def test_real_speech_gets_the_values_of_praat(data):
    audio = decoding.load(Corpus.read(data / "corpora" / "emu-ae").segments[0]).resampled(RATE)
    track = track_pitch(audio)
    praat = parselmouth.Sound(audio.samples.astype(float), RATE).to_pitch_ac()
    theirs = np.array([praat.get_value_at_time(time) for time in track.times])
    errors = np.abs(track.f0 / theirs - 1)[~np.isnan(theirs)]
    assert np.nanmedian(errors) < 0.005
    assert np.mean(errors < 0.05) > 0.9


def test_mains_hum_is_not_voice():
    samples = np.concatenate([vowel([140, 140]), silence(0.3)])
    track = track_pitch(sound(samples + 0.03 * np.sin(2 * np.pi * 60 * np.arange(len(samples)) / RATE)))
    assert not track.voiced[36:55].any()


def test_the_second_pass_keeps_within_the_range():
    candidates = pitch_candidates(sound(vowel([300, 300])))
    assert np.nanmedian(follow_pitch(candidates).f0) == pytest.approx(300, abs=1)
    assert np.nanmedian(follow_pitch(candidates, PitchRange(110, 250)).f0) == pytest.approx(150, abs=1)


def test_a_range_ignores_stray_frames():
    assert find_range(np.array([61, np.nan, 690, *[200] * 20])) == PitchRange(120, 380)
    assert find_range(np.full(5, np.nan)) == ANY_VOICE


@pytest.mark.parametrize("length", [0, 1, 159, 160, 161, 4001])
def test_any_length_has_a_frame_every_step(length):
    candidates = pitch_candidates(sound(np.zeros(length)))
    assert {len(array) for array in candidates.values()} == {length // 160 + 1}
    assert not follow_pitch(candidates).voiced.any()
